// When a level is better found by pulling than by pushing (Beamer, Asanović and Patterson).
#pragma once

#include "patterns/bfs/problem.hpp"

namespace lanewise::patterns::bfs {

/// A push follows every arc that leaves the frontier. A pull visits every vertex, and at worst every arc of those that
/// are unreached, but with a large frontier most of them stop at one of their first few.
///
/// The vertices count too, or the last levels of a long thin graph would each visit all of them.
inline bool is_worth_pulling(const problem& job, std::int64_t frontier_arcs, std::int64_t unreached_arcs) {
  constexpr std::int64_t usual_saving = 15;
  return frontier_arcs * usual_saving > unreached_arcs + job.vertices;
}

}  // namespace lanewise::patterns::bfs
