// A scan, as its variants get it.
#pragma once

#include <lanewise/detail/lines.hpp>

#include "patterns/folds.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::scan {

struct problem {
  op operation;  ///< sum, min or max.
  bool exclusive;
  dtype in_type;
  dtype out_type;
  const void* in;
  void* out;           ///< Apart from `in`, or the very same items.
  scan_layout layout;  ///< There may be no lines, and they may be empty.
  rung_options rung;
};

/// Calls `function(fold)` with the fold that computes the problem's operation.
template <class Function>
void with_fold(const problem& job, Function&& function) {
  if (job.operation == op::sum) {
    with_sum_fold(job.in_type, job.out_type, !job.exclusive, function);
  } else {
    with_extreme_fold(job.in_type, job.operation, false, function);
  }
}

}  // namespace lanewise::patterns::scan
