// The filter's teaching rungs take all that docs/filter.md promises, and say why they decline the rest.
#include "conformance/filter_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class filter_rungs : public filter_suite {
 protected:
  bool takes_tile() const { return variant() != "basic" && variant() != "constant_weights"; }

  filter_kernel kernel_for(std::size_t axes) {
    if (variant() == "two_passes" || one_in(3)) return any_blur({1});
    return any_weights(shape(axes, pick({2, 3})));
  }

  void expect_reason(std::string_view phrase, const filter_case& job, const rung_options& options = {}) {
    const std::string reason = reason_to_decline(trial_of(job).with(options));
    EXPECT_NE(reason.find(phrase), std::string::npos) << trial_of(job).describe() << ": " << reason;
  }
};

TEST_P(filter_rungs, take_each_rank_border_and_type) {
  for (const shape& extents : {shape{1030}, shape{33, 34}, shape{9, 9, 10}}) {
    for (const border mode : all_borders) {
      filter_case job = varied(extents, kernel_for(extents.size()));
      job.options.border = mode;
      require(trial_of(job));
    }
  }
  for (const dtype in : {u8, f32}) {
    for (const dtype out : {u8, f32}) require(trial_of({{5, 6, 3}, kernel_for(2), in, out, {.channels = true}}));
  }
}

TEST_P(filter_rungs, take_any_block_size_and_tile) {
  for (const shape& extents : {shape{150}, shape{13, 37}, shape{5, 6, 7}}) {
    for (const int threads : {1, 7, 32, 100, 1024}) {
      const int tile = takes_tile() ? pick({1, 2, 5, 16, 4096}) : 0;
      require(trial_of(varied(extents, kernel_for(extents.size()))).with({threads, tile}));
    }
  }
}

// These have blocks that meet no edge, and blocks that miss one by a single item.
TEST_P(filter_rungs, inner_blocks_skip_the_border) {
  for (const shape& extents : {shape{13}, shape{7, 97}, shape{7, 8, 66}, shape{8, 7, 64}}) {
    filter_case job = varied(extents, kernel_for(extents.size()));
    job.in_place = {pick(input_orders)};
    insist(trial_of(job).with({extents.size() == 1 ? 2 : 64, takes_tile() ? 2 : 0}));
  }
}

TEST_P(filter_rungs, say_why_they_decline) {
  const filter_kernel blur = box_radii{{1}};
  expect_reason("u8 and f32", {{4, 4}, blur, u16, f32});
  expect_reason("u8 and f32", {{4, 4}, blur, f32, f64});
  expect_reason("1 to 1,024", {{4, 4}, blur}, {1025});
  if (takes_tile()) expect_reason("fits shared memory", {{400, 400}, blur}, {0, 400});
  if (variant() == "basic") return expect_reason("4,194,304 weights", {{1024, 1024}, box_radii{{1024}}});
  require(trial_of({{4}, box_radii{{1000}}}));  // It is folded.
  EXPECT_EQ(reason_to_decline(trial_of({{448}, box_radii{{447}}})), "");
  expect_reason("896 weights", {{448}, box_radii{{448}}});
  if (variant() == "two_passes") expect_reason("only box and Gaussian blurs", {{4}, given_weights{{3}}});
}

LANEWISE_RUN_ON(filter_rungs, teaching(targets_of({"filter"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(filter_rungs);

}  // namespace
}  // namespace lanewise::tests
