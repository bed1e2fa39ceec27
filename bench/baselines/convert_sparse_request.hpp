#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// COO to CSR, of f32 or f64 entries with no two in one place. The input must not change.
struct convert_sparse_request {
  static constexpr const char* symbol = "lanewise_baseline_convert_sparse";
  dtype value_type;
  int rows;
  int columns;
  int entries;
  const int* row_indices;
  const int* column_indices;
  const void* values;
  const int* positions;  ///< 0, 1, 2 and so on, one for each entry.
  int* offsets_out;
  int* columns_out;
  void* values_out;
};

extern "C" baseline_function<convert_sparse_request> lanewise_baseline_convert_sparse;

}  // namespace lanewise::bench
