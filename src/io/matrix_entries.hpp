// A matrix as a list of entries, to and from a dense array.
#pragma once

#include <complex>
#include <cstdint>

#include "runtime/array.hpp"

namespace lanewise::io {

/// In any order, and in host memory. Those in one place add up.
struct matrix_entries {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  array row_indices;  ///< From 0. Both are i32 or i64.
  array column_indices;
  array values;
};

/// An item of i32 or i64.
inline std::int64_t index_at(const array& indices, std::int64_t place) {
  if (indices.type() == dtype::i32) return indices.items<std::int32_t>()[place];
  return indices.items<std::int64_t>()[place];
}

/// An item of any type.
std::complex<double> value_at(const array& items, std::int64_t place);

/// Stores it in an array of f32, f64, c64 or c128. A real one drops the imaginary part.
void set_value(array& items, std::int64_t place, std::complex<double> value);

/// `extents` are the rows and the columns, or the length of a matrix with only one row or column.
array dense_array(const matrix_entries& entries, const shape& extents);

/// The items of a 2-D array that are not zero, as f64 or c128.
matrix_entries nonzero_entries(const array& matrix);

}  // namespace lanewise::io
