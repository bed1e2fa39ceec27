#include "sim/knowledge.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

namespace lanewise::sim {
namespace {

TEST(Knowledge, AgreesWithPlainVectorClocks) {
  std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::vector<std::uint32_t> keys(40);
  for (std::uint32_t& key : keys) key = dice() % (1U << knowledge::key_bits) >> dice() % 28;
  std::vector<knowledge> trees(8);
  std::vector<std::map<std::uint32_t, std::uint32_t>> maps(8);
  for (int step = 1; step < 2000; ++step) {
    const std::size_t learner = dice() % 8;
    const std::size_t teacher = dice() % 8;
    if (dice() % 3 == 0) {
      trees[learner].learn(trees[teacher]);
      for (const auto& [key, time] : maps[teacher]) maps[learner][key] = std::max(maps[learner][key], time);
    } else {
      const std::uint32_t key = keys[dice() % keys.size()];
      const std::uint32_t time = dice() % step;
      trees[learner].learn(key, time);
      maps[learner][key] = std::max(maps[learner][key], time);
    }
    for (const std::size_t one : {learner, teacher}) {
      for (const std::uint32_t key : keys) ASSERT_EQ(trees[one].time_of(key), maps[one][key]) << step;
    }
  }
}

}  // namespace
}  // namespace lanewise::sim
