// Whether a breadth-first search is right, on the terms of check.hpp.
#pragma once

#include <lanewise/bfs.hpp>

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// `network` is on the CPU. The distances must be the reference's. Each parent, if they are given, may be any vertex
/// one level up that has an edge to its child.
verdict check_bfs(const graph& network, std::int64_t source, const any_const_view& distances,
                  const any_const_view& parents = {});

}  // namespace lanewise::workloads
