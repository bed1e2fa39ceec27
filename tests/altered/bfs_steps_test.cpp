// The tuned search goes from each kind of step to each that can follow it, and its answers hold.
#include "bfs_steps.hpp"

#include <set>
#include <string>

#include "conformance/bfs_cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

std::set<std::string> switches;
std::string last_step;

/// A tree with those levels. Beside it is a hub that nothing reaches, with arcs from `others` more vertices: they make
/// a pull dear, and keep one from finishing by itself.
test_graph tree(const std::vector<int>& widths, int others) {
  edge_pairs arcs;
  std::string name = "tree";
  int first = 1;
  int width_before = 1;
  for (const int width : widths) {
    for (int index = 0; index < width; ++index) arcs.emplace_back(first - 1 - index % width_before, first + index);
    first += width;
    width_before = width;
    name += message(' ', width);
  }
  for (int other = 1; other <= others; ++other) arcs.emplace_back(first + other, first);
  return listed_graph(message(name, " beside ", others), first + others + 1, arcs, false);
}

class bfs_steps : public suite {
 protected:
  void search(const test_graph& network) {
    const trial job = trial_of({network});
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(roll(1000)); });
  }
};

TEST_P(bfs_steps, follow_each_other_in_every_way) {
  switches.clear();
  search(grid(20, 24, true));
  search(layers({300, 1, 200}, 300, false));
  search(tree({}, 1));
  search(tree({100}, 0));
  search(tree({200}, 100));
  search(tree({200, 1}, 100));
  search(tree({2, 200, 1}, 0));
  search(tree({4, 12}, 300));
  search(tree({2, 2, 2, 2, 200}, 0));
  search(tree({1, 1, 30, 1, 1, 1, 1, 7, 2, 2, 2, 9, 9, 9, 9}, 300));
  search(tree({3, 9, 9, 9, 900}, 0));
  search(tree({3, 9, 27, 80, 200, 200, 60, 20, 6, 2, 1, 1}, 900));
  const std::set<std::string> possible{"start push",  "start pull",   "start done",                              //
                                       "push push",   "push lone",    "push team",    "push pull", "push done",  //
                                       "lone push",   "lone lone",    "lone team",    "lone pull", "lone done",  //
                                       "team push",   "team lone",    "team team",    "team pull", "team done",  //
                                       "pull pull",   "pull hubs",    "pull collect", "pull done",               //
                                       "hubs pull",   "hubs collect", "hubs done",                               //
                                       "collect push"};
  for (const std::string& each : possible) EXPECT_TRUE(switches.erase(each)) << "no search went: " << each;
  EXPECT_EQ(switches, std::set<std::string>{});
}

// The source leads to the last 150 of a hub's 300 neighbours, so several pieces each find it a parent.
TEST_P(bfs_steps, a_hub_finds_a_parent_late) {
  edge_pairs edges{{301, 302}};
  for (int leaf = 1; leaf <= 300; ++leaf) {
    edges.emplace_back(leaf, 301);
    if (leaf > 150) edges.emplace_back(0, leaf);
  }
  for (const bool undirected : {false, true}) search(listed_graph("late hub", 303, edges, undirected));
}

// Each block finds more pieces than it has room for, though each vertex would fit.
TEST_P(bfs_steps, a_local_frontier_overflows) {
  search(tree({3, 9, 27, 60, 60, 360, 360}, 1500));
  search(tree({3, 9, 27, 70, 140, 140, 140, 140, 200, 200}, 900));
}

LANEWISE_RUN_ON(bfs_steps, shipped(only_on(device_kind::sim, targets_of({"bfs"}))));

}  // namespace

void note_bfs_step(const char* name) {
  if (std::string_view(name) != "start") switches.insert(last_step + ' ' + name);
  last_step = name;
}

}  // namespace lanewise::tests
