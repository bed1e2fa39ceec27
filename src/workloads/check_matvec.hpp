// Whether a matrix-vector product is right, on the terms of check_matmul.hpp. Every item is checked.
#pragma once

#include "patterns/matvec/checks.hpp"
#include "workloads/check_matmul.hpp"

namespace lanewise::workloads {

/// `y_before` is read only if beta is not 0.
inline matmul_verdict check_matvec(const any_const_view& a, const any_const_view& x, const any_const_view& y_before,
                                   const any_const_view& y, const matvec_options& options) {
  using patterns::matvec::as_columns;
  return check_matmul(a, as_columns(x), as_columns(y_before), as_columns(y), patterns::matvec::for_matmul(options));
}

}  // namespace lanewise::workloads
