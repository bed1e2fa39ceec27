#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// One dense row-major matrix of f32 or f64.
struct transpose_request {
  static constexpr const char* symbol = "lanewise_baseline_transpose";
  dtype type;
  const void* in;
  void* out;
  int rows;
  int columns;
};

extern "C" baseline_function<transpose_request> lanewise_baseline_transpose;

}  // namespace lanewise::bench
