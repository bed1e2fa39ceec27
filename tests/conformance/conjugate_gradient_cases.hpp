#pragma once

#include "harness/trial.hpp"

namespace lanewise::tests {

/// A solve in f32 or f64, whose operator multiplies by a diagonal matrix. Its arrays are at that offset.
trial diagonal_solve_trial(dtype type, const shape& extents, bool jacobi, int offset = 0);

std::vector<trial> conjugate_gradient_samples();

}  // namespace lanewise::tests
