// The filter's checker passes right answers, and finds faults that are planted in them.
#include "workloads/check_filter.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace lanewise::workloads {
namespace {

using floats = std::vector<float>;
using bytes = std::vector<std::uint8_t>;

TEST(check_filter, tells_flips_centres_and_borders_apart) {
  const floats in{1, 10, 100};
  const floats weights{1, 2};
  EXPECT_TRUE(check_correlate(in, weights, floats{3, 21, 210}, {}).passed);
  EXPECT_TRUE(check_convolve(in, weights, floats{12, 120, 300}, {}).passed);
  EXPECT_EQ(check_convolve(in, weights, floats{3, 21, 210}, {}).fault, "out[0] is 3 but should be 12");
  EXPECT_FALSE(check_correlate(in, weights, floats{3, 21, 210}, {.border = border::mirror}).passed);
}

TEST(check_filter, allows_roundings_and_no_more) {
  const floats in{0.1F, 0.2F, 0.7F};
  const floats ones{1, 1, 1};
  const auto passes = [&](float middle) { return check_correlate(in, ones, floats{0.4F, middle, 1.6F}, {}).passed; };
  EXPECT_TRUE(passes(1 + 0x1p-23F));
  EXPECT_FALSE(passes(1 + 0x1p-20F));
  EXPECT_FALSE(passes(NAN));
  EXPECT_FALSE(passes(HUGE_VALF));
  EXPECT_FALSE(check_correlate(floats{1}, ones, floats{3 + 0x1p-22F}, {}).passed) << "whole numbers add exactly";
}

TEST(check_filter, lets_an_integer_go_either_way_only_near_a_tie) {
  const auto passes = [](float item, float weight, std::uint8_t result) {
    return check_correlate(floats{item}, floats{weight}, bytes{result}, {}).passed;
  };
  EXPECT_TRUE(passes(25, 0.1F, 2) && passes(25, 0.1F, 3));
  EXPECT_FALSE(passes(25.001F, 0.1F, 2));
  EXPECT_TRUE(passes(5, 0.5F, 2));
  EXPECT_FALSE(passes(5, 0.5F, 3)) << "an exact tie goes to even";
}

TEST(check_filter, wants_nan_and_infinities_in_their_places) {
  const floats in{HUGE_VALF, 1, 2};
  const floats weights{-1, 1, 0};
  EXPECT_TRUE(check_correlate(in, weights, floats{NAN, -HUGE_VALF, 1}, {}).passed);
  EXPECT_FALSE(check_correlate(in, weights, floats{HUGE_VALF, -HUGE_VALF, 1}, {}).passed);
  EXPECT_FALSE(check_correlate(in, weights, floats{NAN, HUGE_VALF, 1}, {}).passed);
  EXPECT_FALSE(check_correlate(in, weights, floats{NAN, NAN, 1}, {}).passed);
}

TEST(check_filter, checks_the_count_of_clipped_results) {
  std::vector<std::int64_t> clipped{2};
  const auto fault = [&] {
    return check_correlate(floats{-9, 9, 999}, floats{1}, bytes{0, 9, 255}, {.clipped = clipped}).fault;
  };
  EXPECT_EQ(fault(), "");
  clipped[0] = 1;
  EXPECT_EQ(fault(), "clipped is 1 but should be 2");
}

TEST(check_filter, finds_one_wrong_item_in_a_large_blur) {
  const floats in(300 * 700 * 3, 5);
  floats out = in;
  const std::array<std::int64_t, 3> extents{300, 700, 3};
  const any_const_view image(in.data(), dtype::f32, extents);
  const any_const_view result(out.data(), dtype::f32, extents);
  EXPECT_TRUE(check_gaussian_blur(image, result, {2, 1}, {.channels = true}).passed);
  out[(299 * 700 + 600) * 3 + 2] = 5.001F;
  EXPECT_TRUE(check_box_blur(image, result, {3}, {.channels = true}).fault.starts_with("out[299, 600, 2] is 5.00"));
}

}  // namespace
}  // namespace lanewise::workloads
