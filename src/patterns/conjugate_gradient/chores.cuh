// The steps that every GPU variant shares.
#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/conjugate_gradient/problem.hpp"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {

/// How many partial sums there is room for.
inline std::int64_t most_blocks(const call& run) { return 8 * run.limits().processors; }

/// Solves with the variant's own iterations.
void solve_on_device(call& run, const problem& job, decltype(steps::iterate) iterate);

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
