// The fixture of the tests of matrix multiply.
#pragma once

#include "conformance/matmul_cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {

inline constexpr dtype matmul_types[] = {dtype::f32, dtype::f64, dtype::f16, dtype::bf16};
inline constexpr precision all_precisions[] = {precision::full, precision::split, precision::tf32, precision::bf16,
                                               precision::f16};

class matmul_suite : public suite {
 protected:
  /// The harness weighs a case by its largest array, which says little of a product's work.
  bool affordable(const matmul_case& job) const {
    if (simulated()) return job.terms() <= (GetParam().teaches() ? 6e4 : 1e6);
    if (!on_gpu()) return job.terms() <= (variant() == "reference" ? 2e6 : 3e8);
    return !GetParam().teaches() || job.terms() <= 2e9;
  }

  /// The harness may leave it out.
  void offer(const matmul_case& job) {
    // These have large blocks, which cost the simulator as much however few of their threads have work.
    const bool costly = variant() == "coarsened" || variant().ends_with("_tiles") || variant() == "mma";
    if (simulated() && costly && !one_in(4)) return;
    if (affordable(job)) run(trial_of(job));
  }

  /// It runs, unless a teaching rung declines it.
  void insist(const trial& job) {
    attempt(job.describe(), [&] {
      staged arrays(job, ctx(), variant());
      arrays.workspace_bytes();  // If it declines, that is known before any data is drawn.
      return arrays.run(roll(1000));
    });
  }

  void insist(const matmul_case& job) {
    if (affordable(job)) insist(trial_of(job));
  }

  /// Bit 0 transposes a, and bit 1 transposes b.
  static matmul_case in_layout(matmul_case job, std::int64_t layout) {
    job.options.transpose_a = (layout & 1) != 0;
    job.options.transpose_b = (layout & 2) != 0;
    return job;
  }

  static matmul_case of_signs(matmul_case job) {
    job.a = job.b = signs();
    return job;
  }
};

}  // namespace lanewise::tests
