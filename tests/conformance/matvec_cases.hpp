// How a matrix-vector product becomes a trial.
#pragma once

#include "conformance/matmul_cases.hpp"

namespace lanewise::tests {

/// The product has n = 1, and its b and c become x and y. It may not transpose b or lower the precision.
trial matvec_trial(const matmul_case& job);

std::vector<trial> matvec_samples();

}  // namespace lanewise::tests
