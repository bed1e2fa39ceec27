// Whether a conversion of a sparse matrix is right, on the terms of check.hpp. It sorts nothing: it reads the result
// row by row as its format is defined, and looks up each given entry there.
#pragma once

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// A copy on that device, in the same format and order. Waits.
sparse_matrix copy_matrix(const sparse_matrix& matrix, const context& destination);

inline sparse_matrix matrix_on_host(const sparse_matrix& matrix) { return copy_matrix(matrix, context::cpu()); }

/// Both matrices are on the CPU. Values must have the bits of a sum in the given order, and NaN equals NaN.
verdict check_convert_sparse(const sparse_matrix& given, const sparse_matrix& result, sparse_format format,
                             const convert_sparse_options& options = {});

}  // namespace lanewise::workloads
