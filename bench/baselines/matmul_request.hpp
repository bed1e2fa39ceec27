#pragma once

#include <lanewise/precision.hpp>

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// c = a b, for dense row-major matrices, one batch after another.
struct matmul_request {
  static constexpr const char* symbol = "lanewise_baseline_matmul";
  dtype in_type;
  dtype out_type;
  const void* a;
  const void* b;
  void* c;
  int batches;
  int m;
  int n;
  int k;
  bool transpose_a;
  bool transpose_b;
  precision kept;  ///< `split` is held to the same accuracy as `full`, and so has the same baseline.

  int a_pitch() const { return transpose_a ? m : k; }
  int b_pitch() const { return transpose_b ? k : n; }
};

extern "C" baseline_function<matmul_request> lanewise_baseline_matmul;

}  // namespace lanewise::bench
