// A sparse matrix as variants see it: sizes and bare addresses. `sparse_arrays` says what each array holds.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstdint>

namespace lanewise {
enum class sparse_format : std::uint8_t;
}

namespace lanewise::patterns {

struct sparse_form {
  sparse_format format{};
  dtype value_type = dtype::f32;
  dtype index_type = dtype::i32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  std::int64_t listed = 0;  ///< The items of `values`: all the entries but those of an ELL part.
  std::int64_t width = 0;   ///< Of an ELL part, or the number of jagged columns.
  const void* offsets = nullptr;
  const void* row_indices = nullptr;
  const void* column_indices = nullptr;
  const void* values = nullptr;
  const void* ell_columns = nullptr;
  const void* ell_values = nullptr;
  const void* row_order = nullptr;
};

}  // namespace lanewise::patterns
