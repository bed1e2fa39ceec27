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

class bfs_steps : public suite {
 protected:
  void search(const test_graph& network) {
    const trial job = trial_of({network});
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(roll(1000)); });
  }
};

TEST_P(bfs_steps, follow_each_other_in_every_way) {
  switches.clear();
  search(listed_graph("lone source", 2, {}, false));
  search(grid(20, 24, true));
  search(layers({100}, 1, false));
  search(layers({300, 1}, 300, false));
  search(layers({300, 1, 1}, 300, false));
  search(layers({300, 1, 200}, 300, false));
  search(layers({2, 2, 2, 2, 200}, 2, false));
  search(layers({1, 1, 1, 30, 1, 1, 1, 1, 900}, 1, false));
  search(layers({3, 9, 9, 9, 900}, 1, false));
  search(layers({3, 9, 9}, 1, false));
  search(layers({3, 9, 27, 80, 200, 200, 60, 20, 6, 2, 1, 1, 900}, 1, false));
  search(layers({1, 1, 1, 9, 2, 2, 1, 1, 13, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 1, false));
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

LANEWISE_RUN_ON(bfs_steps, shipped(only_on(device_kind::sim, targets_of({"bfs"}))));

}  // namespace

void note_bfs_step(const char* name) {
  if (std::string_view(name) != "start") switches.insert(last_step + ' ' + name);
  last_step = name;
}

}  // namespace lanewise::tests
