// Graphs that take a search down each of its paths, and how a search becomes a trial.
#pragma once

#include <memory>
#include <utility>

#include "harness/trial.hpp"
#include "workloads/graphs.hpp"

namespace lanewise::tests {

/// Nothing is built until a case runs, and then once for each device, however many trials share it.
class test_graph {
 public:
  test_graph(std::string label, std::int64_t vertex_count, bool undirected,
             std::function<workloads::edge_list()> edges);

  const graph& on(device_kind device) const;

  std::string name;
  std::int64_t vertices;

 private:
  struct state;
  std::shared_ptr<state> state_;
};

using edge_pairs = std::vector<std::pair<int, int>>;

test_graph listed_graph(const std::string& name, int vertices, const edge_pairs& edges, bool undirected);
test_graph rmat(int scale, int edge_factor, bool undirected, bool scrambled = true);
test_graph small_world(int vertices, int edge_factor, bool undirected);
test_graph grid(int rows, int columns, bool undirected);

/// From vertex 0, level k + 1 has `widths[k]` vertices. Each has arcs from `fan` vertices of the level before, or from
/// all if there are fewer. One more vertex comes last, which has an arc to each level if the graph is directed, and
/// which nothing reaches.
test_graph layers(const std::vector<int>& widths, int fan, bool undirected);

/// Stands for `workloads::typical_source`.
inline constexpr std::int64_t drawn_source = -1;

/// The operands are the distances and, if they are wanted, the parents.
struct bfs_case {
  test_graph network;
  std::int64_t source = 0;
  bool parents = true;
  int offset = 0;  ///< Of the distances, in items. The parents are at another.
};

trial trial_of(const bfs_case& job);

std::vector<trial> bfs_samples();

}  // namespace lanewise::tests
