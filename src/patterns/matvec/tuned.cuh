// The tuned matrix-vector product, for matrix multiply to call without compiling its kernels again.
#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/matvec/problem.hpp"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

extern const variant<problem> tuned;

/// For any product with n = 1.
inline void solve_tuned(call& run, const matmul::problem& job) { tuned.run(run, {job}); }

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
