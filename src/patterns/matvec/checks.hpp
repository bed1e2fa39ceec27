// The shapes of a matrix-vector product, and the same call in the terms of matmul, whose checks and checker it shares.
#pragma once

#include <lanewise/matvec.hpp>

#include "patterns/matmul/checks.hpp"

namespace lanewise::patterns::matvec {

/// The shape that y needs. Throws value_error, with both shapes, if the operands have no product.
matmul::product_shape shape_of_y(const any_const_view& a, const any_const_view& x, const matvec_options& options);

/// matmul's checks would find the same faults, but would name shapes that the caller never gave.
void check_shapes(const any_const_view& a, const any_const_view& x, const any_const_view& y,
                  const matvec_options& options);

/// Each vector as a matrix of one column. The array has fewer than `max_rank` axes.
any_const_view as_columns(const any_const_view& vectors);

matmul_options for_matmul(const matvec_options& options);

}  // namespace lanewise::patterns::matvec
