// Breadth-first search: known answers, graphs of every shape, the rungs' options, and refusals.
#include <numeric>

#include "conformance/bfs_cases.hpp"
#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "harness/streams.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

class bfs_graphs : public suite {
 protected:
  /// No case is left to chance, since each is there for a path of its own. Those for the simulator are small.
  void search(trial job) {
    const settings& chosen = chosen_settings();
    if (chosen.max_items > 0 || !chosen.only.empty()) return run(job);
    // A barrier of 1,024 simulated threads for each level would take most of the time.
    if (simulated() && variant() == "single_block" && job.rung.block_size == 0) job.rung.block_size = 48;
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(roll(1000)); });
  }

  void search(const test_graph& network, std::int64_t source = 0) {
    search(trial_of({network, source, !one_in(4), one_in(2) ? 0 : static_cast<int>(roll(16))}));
  }

  void expect_answer(const test_graph& network, std::int64_t source, const values& distances,
                     const values& parents = {}) {
    const trial job = trial_of({network, source}).expecting(0, distances);
    search(parents.empty() ? job : job.expecting(1, parents));
    search(trial_of({network, source, false}).expecting(0, distances));
  }

  /// The first for the simulator, and the second for a real device.
  int sized(int small, int large) const { return simulated() ? small : large; }
};

TEST_P(bfs_graphs, follow_edges_one_way_or_both) {
  const edge_pairs arcs{{0, 2}, {2, 1}, {3, 0}};
  expect_answer(listed_graph("arcs", 5, arcs, false), 0, {0, 2, 1, -1, -1}, {0, 2, 0, -1, -1});
  expect_answer(listed_graph("arcs", 5, arcs, true), 0, {0, 2, 1, 1, -1}, {0, 2, 0, 0, -1});
}

// Each vertex but the source becomes many, which share its edges.
TEST_P(bfs_graphs, follow_edges_one_way_or_both_in_many_copies) {
  for (const int copies : {11, sized(150, 11'001)}) {
    edge_pairs arcs;
    for (int first = 1; first < 4 * copies; first += 4) {
      arcs.insert(arcs.end(), {{0, first + 1}, {first + 1, first}, {first + 2, 0}});
    }
    for (const bool undirected : {false, true}) {
      values distances{0};
      for (int copy = 0; copy < copies; ++copy) distances.insert(distances.end(), {2, 1, undirected ? 1.0 : -1.0, -1});
      const test_graph network = listed_graph("copies of three arcs", 4 * copies + 1, arcs, undirected);
      search(trial_of({network}).expecting(0, distances));
    }
  }
}

TEST_P(bfs_graphs, the_textbook_graph) {
  const edge_pairs arcs{{0, 2}, {0, 5}, {1, 0}, {1, 4}, {1, 7}, {2, 3}, {3, 0}, {3, 6},
                        {4, 3}, {5, 1}, {5, 7}, {6, 4}, {7, 2}, {7, 4}, {7, 6}};
  const test_graph network = listed_graph("exercise 15.1", 8, arcs, false);
  expect_answer(network, 0, {0, 2, 1, 2, 3, 1, 3, 2});
  expect_answer(network, 4, {2, 4, 3, 1, 0, 3, 2, 4});
}

TEST_P(bfs_graphs, with_nothing_to_reach_loops_and_repeats) {
  for (const bool undirected : {false, true}) {
    expect_answer(listed_graph("vertex", 1, {}, undirected), 0, {0}, {0});
    expect_answer(listed_graph("loop", 1, {{0, 0}}, undirected), 0, {0}, {0});
    expect_answer(listed_graph("no edges", 3, {}, undirected), 2, {-1, -1, 0}, {-1, -1, 2});
    expect_answer(listed_graph("lone source", 3, {{0, 2}, {2, 0}}, undirected), 1, {-1, 0, -1}, {-1, 1, -1});
    const edge_pairs repeats{{0, 0}, {0, 1}, {0, 1}, {1, 1}, {1, 0}, {1, 2}, {1, 2}, {3, 3}};
    expect_answer(listed_graph("repeats", 4, repeats, undirected), 0, {0, 1, 2, -1}, {0, 0, 1, -1});
  }
}

TEST_P(bfs_graphs, paths_and_grids) {
  // A rung takes a launch for each level.
  const int length = sized(35, on_gpu() && GetParam().teaches() ? 3000 : 70'000);
  search(grid(1, length, false));
  search(grid(1, length, true), length / 3);
  search(grid(sized(7, 300), sized(9, 333), true));
  search(grid(sized(6, 129), sized(6, 64), false), 3);
}

TEST_P(bfs_graphs, hubs_and_complete_graphs) {
  const int leaves = sized(1100, 300'001);
  search(layers({leaves}, 1, false));
  search(layers({leaves}, 1, true), leaves);
  search(layers({leaves, 1, 2}, leaves, false));
  const int vertices = sized(34, 600);
  edge_pairs all;
  for (int pair = 0; pair < vertices * vertices; ++pair) all.emplace_back(pair / vertices, pair % vertices);
  search(listed_graph("complete", vertices, all, false), vertices - 1);
}

TEST_P(bfs_graphs, random_graphs) {
  for (const bool undirected : {false, true}) {
    search(rmat(sized(8, 15), 8, undirected, undirected), drawn_source);
    search(rmat(sized(9, 17), 1, undirected, !undirected), drawn_source);
    search(small_world(sized(301, 100'003), 3, undirected), 300);
  }
}

// The last word of a bitmap, and the last block of a grid, may be full or hold one vertex.
TEST_P(bfs_graphs, sizes_around_each_power_of_two) {
  for (int power = 32; power <= sized(256, 1 << 14); power *= 2) {
    for (const int vertices : {power - 1, power, power + 1}) search(layers({5, vertices - 9, 2}, 2, one_in(2)));
  }
}

// Past what one block or its shared memory holds, into pulling and out of it, and all that again.
TEST_P(bfs_graphs, frontiers_that_grow_and_shrink) {
  for (int power = 32; power <= sized(32, 1 << 15); power *= 2) {
    search(layers({power - 1, power, power + 1, power, 1, power + 1, 2, power}, 2, one_in(2)));
  }
  const int wide = sized(300, 70'000);
  for (const bool undirected : {false, true}) {
    search(layers({2, 40, wide, wide / 8, 1, 1, 3, wide, 5, 1}, 3, undirected));
  }
  // So many levels that each has too few of the arcs for a pull, though enough for every thread.
  if (!simulated()) search(layers(std::vector<int>(24, 9000), 8, false));
}

LANEWISE_RUN_ON(bfs_graphs, targets_of({"bfs"}));

class large_bfs : public bfs_graphs {};

TEST_P(large_bfs, fills_a_gpu) {
  for (const bool undirected : {false, true}) {
    search(rmat(20, 16, undirected), drawn_source);
    search(small_world(3'000'017, 4, undirected), 5);
  }
  search(grid(1500, 1400, true), 750 * 1400 + 700);
  search(layers({3, 3'000'000, 2, 1'000'000}, 2, false));
}

LANEWISE_RUN_ON(large_bfs, shipped(only_on(device_kind::cuda, targets_of({"bfs"}))));

class huge_bfs : public suite {};

// The last vertex leads to 0, and 0 to so many of the others that the next level is pulled. The first of them leads
// to 1.
TEST_P(huge_bfs, searches_the_most_vertices_that_a_graph_can_have) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  if (ctx().device().memory_bytes < std::size_t{72} << 30) GTEST_SKIP() << "it needs 72 GB";
  constexpr std::int32_t leaves = 200'000'000;
  constexpr std::int32_t last = max_vertices - 1;
  std::vector<std::int32_t> sources(leaves + 2, 0);
  std::vector<std::int32_t> targets(leaves + 2, 1);
  std::iota(targets.begin(), targets.end() - 1, last - leaves);
  sources.back() = last - leaves;
  const graph network = graph::from_edges(ctx(), max_vertices, sources, targets, {.undirected = true});
  ctx().release_scratch();
  buffer<std::int32_t> distances(ctx(), max_vertices);
  bfs(ctx(), network, last, distances, {.variant = variant()});

  buffer<std::int64_t> counts(ctx(), 5);
  histogram(ctx(), distances, counts, {.range = bin_range{-1.5, 3.5}});
  EXPECT_EQ(to_host(ctx(), counts), (std::vector<std::int64_t>{max_vertices - leaves - 3, 1, 1, leaves, 1}));
  EXPECT_EQ(to_host(ctx(), std::span(distances).first(3)), (std::vector<std::int32_t>{1, 3, -1}));
  EXPECT_EQ(to_host(ctx(), std::span(distances).last(2)), (std::vector<std::int32_t>{2, 0}));
}

LANEWISE_RUN_ON(huge_bfs, shipped(only_on(device_kind::cuda, targets_of({"bfs"}))));

class bfs_rungs : public bfs_graphs {
 protected:
  bool takes_tile() const { return variant() == "private_frontier" || variant() == "single_block"; }
};

TEST_P(bfs_rungs, take_any_block_size_and_tile) {
  const trial job = trial_of({layers({6, 7, 8, 7, 40, 3, 8, 1}, 2, true)});
  for (const int block_size : {1, 3, 33, 1024}) {
    search(job.with({block_size, 0}));
    if (takes_tile() && block_size < 1024) search(job.with({block_size, block_size == 1 ? 1 : 7}));
  }
  if (takes_tile()) search(job.with({64, 4096}));
}

TEST_P(bfs_rungs, decline_blocks_and_tiles_that_are_too_large) {
  const trial job = trial_of({grid(2, 2, true)});
  EXPECT_NE(reason_to_decline(job.with({1025, 0})).find("a block size of 1 to 1,024"), std::string::npos);
  if (!takes_tile()) return;
  EXPECT_NE(reason_to_decline(job.with({0, 4097})).find("a tile of 1 to 4,096"), std::string::npos);
}

LANEWISE_RUN_ON(bfs_rungs, teaching(targets_of({"bfs"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(bfs_rungs);

class bfs_rung_streams : public suite {};

TEST_P(bfs_rung_streams, refuse_to_be_captured) {
  staged arrays(trial_of({grid(4, 4, true)}), ctx(), variant());
  ASSERT_EQ(arrays.run(1), "");
  expect_refusal<value_error>({"bfs", "tuned", "captured"}, [&] { capture(ctx().stream(), [&] { arrays.call(); }); });
  EXPECT_EQ(arrays.run(2), "");
}

LANEWISE_RUN_ON(bfs_rung_streams, teaching(only_on(device_kind::cuda, targets_of({"bfs"}))));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(bfs_rung_streams);

class bfs_errors : public suite {};

TEST_P(bfs_errors, name_the_argument_and_the_fix) {
  const test_graph path = grid(1, 5, false);
  const graph& network = path.on(GetParam().device);
  buffer<std::int32_t> memory(ctx(), 10);
  const any_view first(memory.data(), dtype::i32, 5);
  const any_view second(memory.data() + 5, dtype::i32, 5);
  const auto call = [&](std::int64_t source, const any_view& distances, const any_view& parents = {}) {
    return [=, this, &network] { bfs(ctx(), network, source, distances, {.parents = parents}); };
  };
  expect_refusal<value_error>({"bfs: source is 5", "0 to 4"}, call(5, first));
  expect_refusal<value_error>({"source is -1", "0 to 4"}, call(-1, first));
  expect_refusal<value_error>({"source is 4294967296"}, call(std::int64_t{1} << 32, first));
  expect_refusal<value_error>({"distances has 10 items", "needs 5"}, call(0, memory));
  expect_refusal<value_error>({"parents has 0 items", "needs 5"}, call(0, first, {nullptr, dtype::i32, 0}));
  expect_refusal<type_error>({"distances is u32", "i32"}, call(0, {memory.data(), dtype::u32, 5}));
  expect_refusal<type_error>({"parents is f32", "i32"}, call(0, first, {second.data(), dtype::f32, 5}));
  expect_refusal<value_error>({"distances", "dense"}, call(0, {memory.data(), dtype::i32, shape{5}, shape{2}}));
  expect_refusal<value_error>({"distances and parents overlap"}, call(0, first, first));
  expect_refusal<value_error>({"distances and parents overlap"}, call(0, first, {memory.data() + 4, dtype::i32, 5}));
  const view<std::byte> workspace(static_cast<std::byte*>(second.data()), 20);
  expect_refusal<value_error>({"workspace and parents overlap"},
                              [&] { bfs(ctx(), network, 0, first, {.parents = second, .workspace = workspace}); });
  const test_graph empty = listed_graph("empty", 0, {}, false);
  expect_refusal<value_error>({"the graph is empty"}, [&] { bfs(ctx(), empty.on(GetParam().device), 0, first); });
  if (GetParam().device == device_kind::cpu) return;
  std::vector<std::int32_t> on_host(5);
  expect_refusal<value_error>({"distances is in host memory"}, call(0, on_host));
  expect_refusal<value_error>({"bfs", "graph"}, [&] { bfs(ctx(), path.on(device_kind::cpu), 0, first); });
}

LANEWISE_RUN_ON(bfs_errors, device_targets());

}  // namespace
}  // namespace lanewise::tests
