#pragma once

#include "bench/baselines/spmv_request.hpp"

namespace lanewise::bench {

/// That many iterations from x = 0, in f32 or f64, with no preconditioner and no test for convergence.
struct conjugate_gradient_request {
  static constexpr const char* symbol = "lanewise_baseline_conjugate_gradient";
  spmv_request product;  ///< The matrix, and two vectors to work in.
  void* residual;        ///< A third.
  const void* b;
  void* x;
  int iterations;
};

extern "C" baseline_function<conjugate_gradient_request> lanewise_baseline_conjugate_gradient;

}  // namespace lanewise::bench
