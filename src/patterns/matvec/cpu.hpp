#pragma once

#include "patterns/matvec/problem.hpp"

namespace lanewise::patterns::matvec {

/// The tuned CPU variant, for any product with n = 1.
void solve_on_cpu(call& run, const matmul::problem& job);

}  // namespace lanewise::patterns::matvec
