// The checker of the select family must pass right answers, and fail once a fault is planted.
#include "workloads/check_select.hpp"

#include <gtest/gtest.h>

#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

void expect_fault(const selection& done, const std::string& words) {
  const verdict found = check_select(done);
  EXPECT_FALSE(found.passed) << words;
  EXPECT_NE(found.fault.find(words), std::string::npos) << found.fault << " lacks: " << words;
}

TEST(check_select, wants_the_count_the_order_and_the_bits) {
  const std::vector<float> in{3, -0.0F, 9, 1};
  std::vector<float> out{3, -0.0F, 1, 77};
  std::vector<std::int64_t> count{3};
  const std::vector<std::uint8_t> flags{1, 5, 0, 1};
  for (const selection& done :
       {selection{in, out, count, comparison::lt, 5}, selection{in, out, count, {}, 0, flags}}) {
    EXPECT_EQ(check_select(done).fault, "");
    count[0] = 4;
    expect_fault(done, "count is 4 but should be 3");
    count[0] = 3;
    out[1] = 0;
    expect_fault(done, "out[1] is 0");
    out[1] = -0.0F;
    std::swap(out[0], out[2]);
    expect_fault(done, "out[0] is 1");
    std::swap(out[0], out[2]);
  }
}

TEST(check_select, follows_runs_across_its_chunks) {
  // The second run covers two whole chunks, and the last starts where a chunk does.
  const std::vector<std::int64_t> right{5, 3 * chunk, chunk - 5, 2};
  std::vector<int> in;
  for (int run = 0; run < 4; ++run) in.insert(in.end(), right[run], run % 2);
  std::vector<int> out{0, 1, 0, 1};
  std::vector<std::int64_t> lengths = right;
  std::vector<std::int64_t> count{4};
  out.resize(in.size());
  lengths.resize(in.size());
  const selection done{.in = in, .out = out, .count = count, .lengths = lengths};
  EXPECT_EQ(check_select(done).fault, "");
  EXPECT_EQ(check_select({in, out, count}).fault, "");
  for (int run = 0; run < 4; ++run) {
    ++lengths[run];
    expect_fault(done, "lengths[" + std::to_string(run) + "]");
    --lengths[run];
  }
  out[3] = 0;
  expect_fault({in, out, count}, "out[3]");
}

}  // namespace
}  // namespace lanewise::workloads
