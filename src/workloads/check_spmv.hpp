// Whether a sparse matrix-vector product is right, on the terms of check.hpp. Every row is checked.
#pragma once

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// `a` is on the CPU, in any format; CSR is checked fastest. `y_before` is read only if beta is not 0. The bound is in
/// docs/spmv.md, and depends on `options.variant`.
verdict check_spmv(const sparse_matrix& a, const any_const_view& x, const any_const_view& y_before,
                   const any_const_view& y, const spmv_options& options);

}  // namespace lanewise::workloads
