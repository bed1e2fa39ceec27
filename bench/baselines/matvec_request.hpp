#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// y = a x, for dense arrays of one type, one batch after another.
struct matvec_request {
  static constexpr const char* symbol = "lanewise_baseline_matvec";
  dtype type;
  const void* a;
  const void* x;
  void* y;
  int batches;
  int m;
  int k;
  bool column_major;
};

extern "C" baseline_function<matvec_request> lanewise_baseline_matvec;

}  // namespace lanewise::bench
