// Whether a solver's report is true of the x that it returned, on the terms of check.hpp.
#pragma once

#include "workloads/check.hpp"

namespace lanewise::workloads {

struct relative_residual {
  double value;  ///< |b - a x| / |b|, in long double. If b is zero, it is 0 for an x of zeros and else infinite.
  double slack;  ///< How far off it may be when it is worked out in the matrix's own type.
};

/// `a` is on the CPU, in any format.
relative_residual residual_of(const sparse_matrix& a, const any_const_view& b, const any_const_view& x);

/// The reported residual is that of `x`, and the status agrees with it, with the tolerance and with the limit. The
/// worst error is the difference between the two residuals.
verdict check_conjugate_gradient(const sparse_matrix& a, const any_const_view& b, const any_const_view& x,
                                 const solve_report& report, const conjugate_gradient_options& options);

}  // namespace lanewise::workloads
