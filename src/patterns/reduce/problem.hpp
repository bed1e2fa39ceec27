// A reduce, as its variants get it.
#pragma once

#include <lanewise/detail/lines.hpp>

#include "patterns/folds.hpp"
#include "patterns/segments/shares.hpp"
#include "patterns/source.hpp"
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
  segment_list segments{};  ///< If given, they cut up the one line, and `out` is dense with an item for each.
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

inline const void* dense_input(call& run, const problem& job) {
  return source{job.in, job.in_type, job.layout.in.length, job.layout.in.item}.dense(run);
}

/// For a problem with segments: calls `function(fold, in, out)` with dense arrays.
template <class Function>
void with_segment_arrays(call& run, const problem& job, Function&& function) {
  const void* in = dense_input(run, job);
  with_fold(job, [&]<class Fold>(const Fold& fold) {
    const auto* items = static_cast<const typename Fold::input*>(in);
    auto* out = static_cast<typename Fold::output*>(job.out);
    if constexpr (requires { fold.order; }) {
      function(optional_position_fold(fold), items, out);
    } else {
      function(fold, items, out);
    }
  });
}

}  // namespace lanewise::patterns::reduce
