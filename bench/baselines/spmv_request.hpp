#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// y = a x + beta y, for a CSR matrix whose rows are sorted.
struct spmv_request {
  static constexpr const char* symbol = "lanewise_baseline_spmv";
  dtype value_type;
  dtype index_type;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t entries;
  const void* offsets;
  const void* column_indices;
  const void* values;
  const void* x;
  void* y;
  double beta;
  bool second_algorithm = false;  ///< cuSPARSE's CSR_ALG2, and not CSR_ALG1. It keeps the latest plan of each.
};

extern "C" baseline_function<spmv_request> lanewise_baseline_spmv;

}  // namespace lanewise::bench
