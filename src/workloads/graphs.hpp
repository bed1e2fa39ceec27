// Graphs for the CLI, the tests and the benchmarks. The same arguments give the same edges on every machine, with any
// number of threads. Each generator throws value_error for options out of range.
#pragma once

#include <cstdint>

#include "runtime/array.hpp"

namespace lanewise::workloads {

/// Edge e leads from `sources[e]` to `targets[e]`. Both are i32, in host memory, as `graph::from_edges` takes them.
struct edge_list {
  /// With room for that many edges, which are not set.
  edge_list(std::int64_t vertex_count, std::int64_t edges);

  std::int64_t vertices;
  array sources;
  array targets;
};

/// The defaults are those of Graph500.
struct rmat_options {
  int scale = 10;                 ///< There are 2^scale vertices. From 0 to 30.
  std::int64_t edge_factor = 16;  ///< Edges for each vertex.
  double a = 0.57;                ///< The chance of the top left quarter of the adjacency matrix.
  double b = 0.19;                ///< Top right.
  double c = 0.19;                ///< Bottom left. The bottom right has the rest.
  bool scrambled = true;          ///< Renumbers the vertices at random. Otherwise the hubs have few 1 bits.
  std::uint64_t seed = 1;
};

/// R-MAT (Chakrabarti, Zhan and Faloutsos): each edge picks a quarter of the matrix, then a quarter of that, and so on.
/// It has a few hubs, few levels and many vertices with no edge. Some edges are loops, and some come more than once.
edge_list rmat_graph(const rmat_options& options);

struct small_world_options {
  std::int64_t vertices = 1024;
  std::int64_t edge_factor = 4;  ///< Each vertex has an edge to this many that follow it round a ring.
  double rewired = 0.1;          ///< The chance that an edge leads to a random other vertex instead.
  std::uint64_t seed = 1;
};

/// Watts and Strogatz's ring with short cuts. A rewired edge may repeat another.
edge_list small_world_graph(const small_world_options& options);

/// Vertex `row * columns + column` has an edge to the one on its right and the one below it. One row is a path.
edge_list grid_graph(std::int64_t rows, std::int64_t columns);

}  // namespace lanewise::workloads
