#pragma once

#include <string_view>

#include "patterns/convert_sparse/problem.hpp"

namespace lanewise::patterns::convert_sparse {

/// Runs a checked problem on the context that owns its result.
void solve(const problem& job, std::string_view variant);

}  // namespace lanewise::patterns::convert_sparse
