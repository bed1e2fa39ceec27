// A scan, as its variants get it.
#pragma once

#include <lanewise/detail/lines.hpp>

#include "patterns/folds.hpp"
#include "patterns/segments/shares.hpp"
#include "patterns/source.hpp"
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
  segment_list segments{};  ///< If given, they cut up the one line, and `out` is dense.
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

inline const void* dense_input(call& run, const problem& job) {
  return source{job.in, job.in_type, job.layout.in.length, job.layout.in.item}.dense(run);
}

/// For a problem with segments: calls `function(fold, in, out)` with dense arrays, unless they are empty.
template <class Function>
void with_segment_arrays(call& run, const problem& job, Function&& function) {
  if (job.layout.in.length == 0) return;
  const void* in = dense_input(run, job);
  with_fold(job, [&]<class Fold>(const Fold& fold) {
    function(fold, static_cast<const typename Fold::input*>(in), static_cast<typename Fold::output*>(job.out));
  });
}

}  // namespace lanewise::patterns::scan
