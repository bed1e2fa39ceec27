// The generators of graphs, and the checker of searches, which must fail once a fault is planted.
#include "workloads/graphs.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <set>

#include "harness/refusal.hpp"
#include "workloads/check_bfs.hpp"
#include "workloads/searches.hpp"

namespace lanewise::workloads {
namespace {

using numbers = std::vector<std::int32_t>;
using tests::expect_refusal;

numbers numbers_in(const array& items) {
  const std::span all = items.items<std::int32_t>();
  return {all.begin(), all.end()};
}

std::pair<numbers, numbers> ends_of(const edge_list& edges) {
  return {numbers_in(edges.sources), numbers_in(edges.targets)};
}

graph graph_of(const edge_list& edges, bool undirected) {
  return build_graph(context::cpu(), edges.vertices, edges.sources.view(), edges.targets.view(), undirected);
}

TEST(graphs, depend_on_the_seed_and_not_on_the_threads) {
  const auto both = [](std::uint64_t seed) {
    return std::pair(ends_of(rmat_graph({.scale = 13, .seed = seed})),
                     ends_of(small_world_graph({.vertices = 30'001, .seed = seed})));
  };
  const int usual = omp_get_max_threads();
  omp_set_num_threads(1);
  const auto alone = both(1);
  omp_set_num_threads(3);
  EXPECT_TRUE(both(1) == alone);
  omp_set_num_threads(usual);
  const auto other = both(2);
  EXPECT_TRUE(other.first != alone.first && other.second != alone.second);
}

TEST(graphs, rmat_picks_each_quarter_with_its_chance_at_every_level) {
  const auto [rows, columns] =
      ends_of(rmat_graph({.scale = 9, .edge_factor = 100, .a = 0.5, .b = 0.3, .c = 0.05, .scrambled = false}));
  ASSERT_EQ(rows.size(), 51'200);
  const double chances[] = {0.5, 0.3, 0.05, 0.15};
  for (int bit = 0; bit < 9; ++bit) {
    double shares[4] = {};
    for (std::size_t edge = 0; edge < rows.size(); ++edge) {
      shares[2 * (rows[edge] >> bit & 1) + (columns[edge] >> bit & 1)] += 1.0 / 51'200;
    }
    for (int quarter = 0; quarter < 4; ++quarter) EXPECT_NEAR(shares[quarter], chances[quarter], 0.01) << bit;
  }
}

TEST(graphs, scrambling_only_renames_the_vertices) {
  const auto [sources, targets] = ends_of(rmat_graph({.scale = 7, .scrambled = false}));
  const auto [new_sources, new_targets] = ends_of(rmat_graph({.scale = 7}));
  std::set<std::pair<int, int>> renamings;
  for (std::size_t edge = 0; edge < sources.size(); ++edge) {
    renamings.insert({{sources[edge], new_sources[edge]}, {targets[edge], new_targets[edge]}});
  }
  std::set<int> old_names;
  std::set<int> new_names;
  for (const auto& [before, after] : renamings) {
    old_names.insert(before);
    new_names.insert(after);
  }
  EXPECT_EQ(old_names.size(), renamings.size());
  EXPECT_EQ(new_names.size(), renamings.size());
  EXPECT_LT(*new_names.rbegin(), 128);
  EXPECT_NE(sources, new_sources);
  EXPECT_EQ(ends_of(rmat_graph({.scale = 0, .edge_factor = 2})), std::pair(numbers{0, 0}, numbers{0, 0}));
}

TEST(graphs, a_small_world_is_a_ring_with_some_edges_rewired) {
  EXPECT_EQ(ends_of(small_world_graph({.vertices = 4, .edge_factor = 2, .rewired = 0})),
            std::pair(numbers{0, 0, 1, 1, 2, 2, 3, 3}, numbers{1, 2, 2, 3, 3, 0, 0, 1}));
  const auto [sources, targets] = ends_of(small_world_graph({.vertices = 20'000, .edge_factor = 1, .rewired = 0.25}));
  int rewired = 0;
  for (int edge = 0; edge < 20'000; ++edge) rewired += targets[edge] != (edge + 1) % 20'000 ? 1 : 0;
  EXPECT_NEAR(rewired, 5000, 300);
  EXPECT_EQ(numbers_in(small_world_graph({.vertices = 2, .edge_factor = 1, .rewired = 1}).targets), (numbers{1, 0}));
}

TEST(graphs, a_grid_leads_right_and_down) {
  EXPECT_EQ(ends_of(grid_graph(2, 3)), std::pair(numbers{0, 1, 3, 4, 0, 1, 2}, numbers{1, 2, 4, 5, 3, 4, 5}));
  EXPECT_EQ(ends_of(grid_graph(3, 1)), std::pair(numbers{0, 1}, numbers{1, 2}));
  EXPECT_EQ(grid_graph(1, 1).sources.size(), 0);
}

TEST(graphs, options_out_of_range_are_refused) {
  expect_refusal<value_error>({"scale is 31", "0 to 30"}, [] { rmat_graph({.scale = 31}); });
  expect_refusal<value_error>({"a + b + c is 1.28"}, [] { rmat_graph({.a = 0.9}); });
  expect_refusal<value_error>({"edge_factor is 4", "0 to 3"}, [] { small_world_graph({.vertices = 4}); });
  expect_refusal<value_error>({"rewired is -1"}, [] { small_world_graph({.rewired = -1}); });
  expect_refusal<value_error>({"rows * columns is 4294967296"}, [] { grid_graph(65'536, 65'536); });
}

TEST(searches, a_typical_source_reaches_the_giant_component) {
  for (const bool undirected : {false, true}) {
    const graph network = graph_of(rmat_graph({.scale = 10, .edge_factor = 4}), undirected);
    std::set<std::int32_t> sources;
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
      numbers distances(1024);
      bfs(context::cpu(), network, *sources.insert(typical_source(network, seed)).first, distances);
      EXPECT_GT(edges_reached(network, distances), 0.9 * static_cast<double>(network.edges()));
    }
    EXPECT_GT(sources.size(), 15);
  }
}

TEST(searches, count_levels_and_edges) {
  const numbers sources{0, 0, 1, 2, 3};
  const numbers targets{1, 2, 1, 0, 4};
  const numbers distances{0, 1, 1, -1, -1};
  EXPECT_EQ(level_sizes(distances), (std::vector<std::int64_t>{1, 2}));
  EXPECT_EQ(edges_reached(build_graph(context::cpu(), 5, sources, targets, false), distances), 4);
  EXPECT_EQ(edges_reached(build_graph(context::cpu(), 5, sources, targets, true), distances), 3);
}

TEST(check_bfs, takes_any_parent_one_level_up_with_an_edge_and_no_other) {
  const graph network =
      build_graph(context::cpu(), 7, numbers{0, 0, 0, 1, 2, 4, 3, 6}, numbers{1, 2, 3, 4, 4, 3, 2, 4}, false);
  const numbers distances{0, 1, 1, 1, 2, -1, -1};
  const numbers parents{0, 0, 0, 0, 1, -1, -1};
  const auto changed = [](numbers items, int vertex, int value) {
    items[vertex] = value;
    return items;
  };
  const auto with_parent = [&](int vertex, int parent) {
    return check_bfs(network, 0, distances, changed(parents, vertex, parent)).fault;
  };
  EXPECT_EQ(with_parent(4, 1), "");
  EXPECT_EQ(with_parent(4, 2), "");
  EXPECT_EQ(with_parent(4, 3), "parents[4] is 3, which has no edge to that vertex");
  EXPECT_EQ(with_parent(2, 3), "parents[2] is 3, which is at distance 1 and not 0");
  EXPECT_EQ(with_parent(4, 6), "parents[4] is 6, which is at distance -1 and not 1");
  EXPECT_EQ(with_parent(4, 7), "parents[4] is 7, but should be a vertex at distance 1");
  EXPECT_EQ(with_parent(4, -1), "parents[4] is -1, but should be a vertex at distance 1");
  EXPECT_EQ(with_parent(0, -1), "parents[0] is -1, but the source is its own parent");
  EXPECT_EQ(with_parent(5, 0), "parents[5] is 0, but should be -1, since no path leads there");
  EXPECT_TRUE(check_bfs(network, 0, distances).passed);
  EXPECT_FALSE(check_bfs(network, 0, changed(distances, 3, 3)).passed);
  EXPECT_FALSE(check_bfs(network, 0, changed(distances, 6, 3), parents).passed);
}

}  // namespace
}  // namespace lanewise::workloads
