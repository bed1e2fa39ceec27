// Whether a matrix product is right, on the terms of check.hpp.
//
// An item may be off by k roundings of the sum of its terms' sizes, and by what the precision and c's type round away.
// Whole numbers that are small enough must add exactly. Infinities and NaN must be where the terms put them.
#pragma once

#include <lanewise/matmul.hpp>

#include "workloads/check.hpp"

namespace lanewise::workloads {

struct matmul_verdict : verdict {
  /// The root mean square of each item's error ÷ the sum of its terms' sizes. For one shape it is always taken over the
  /// same items, so two results can be compared by it.
  double typical_error = 0;
};

inline constexpr double usual_most_terms = 0x1p27;

/// `c_before` is what `c` held before the call, and is read only if beta is not 0.
///
/// A product with more than `most_terms` terms is sampled, along its last row and column and once in each cell of a
/// grid. Each row is also multiplied by a vector of random signs, as in Freivalds' test, and one that is further off
/// than rounding would leave it is checked in full.
///
/// `narrow_partial_sums` allows for sums that were rounded to the type of a 16-bit `c` on the way, as cuBLAS's may be.
matmul_verdict check_matmul(const any_const_view& a, const any_const_view& b, const any_const_view& c_before,
                            const any_const_view& c, const matmul_options& options,
                            double most_terms = usual_most_terms, bool narrow_partial_sums = false);

}  // namespace lanewise::workloads
