// A reduce, as its variants get it.
#pragma once

#include <lanewise/detail/lines.hpp>

#include "patterns/folds.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::reduce {

struct problem {
  op operation;
  dtype in_type;
  dtype out_type;
  const void* in;
  void* out;
  reduce_layout layout;  ///< There may be no lines, and for a sum they may be empty.
  bool skip_nan;         ///< For min and max. Nothing but NaN then gives an infinity.
  rung_options rung;
};

/// Calls `function(fold)` with the fold that computes the problem's operation.
template <class Function>
void with_fold(const problem& job, Function&& function) {
  if (job.operation == op::sum) {
    with_sum_fold(job.in_type, job.out_type, false, function);
  } else if (job.operation == op::min || job.operation == op::max) {
    with_extreme_fold(job.in_type, job.operation, job.skip_nan, function);
  } else {
    with_position_fold(job.in_type, job.operation, function);
  }
}

}  // namespace lanewise::patterns::reduce
