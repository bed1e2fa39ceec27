// What the CLI, the tests and the benchmarks do around a breadth-first search.
#pragma once

#include <lanewise/graph.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::workloads {

/// `graph::from_edges` for edges in host memory. For the simulator, it is built on the CPU, which is far quicker.
graph build_graph(const context& ctx, std::int64_t vertices, const any_const_view& sources,
                  const any_const_view& targets, bool undirected);

/// The same lists on another device, with no kernel run. From the CPU to the CPU, they are shared. Waits.
graph copy_graph(const graph& network, const context& destination);

/// Draws vertices from the seed's sequence, and returns the first from which a path leads to the vertex with the most
/// outgoing edges. So the search covers the giant component. If 64 draws have none, it is that vertex itself.
/// `network` is on the CPU, and not empty.
std::int32_t typical_source(const graph& network, std::uint64_t seed);

/// How many vertices are at each distance, from 0 up.
std::vector<std::int64_t> level_sizes(std::span<const std::int32_t> distances);

/// The edges that leave a reached vertex, as Graph500 counts a search's work. An undirected edge counts once.
/// `network` is on the CPU.
std::int64_t edges_reached(const graph& network, std::span<const std::int32_t> distances);

}  // namespace lanewise::workloads
