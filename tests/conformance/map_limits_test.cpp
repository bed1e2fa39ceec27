// What add and multiply refuse, their checker, and sizes past 2^32.
#include <lanewise/map.hpp>

#include "harness/memory.hpp"
#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"
#include "workloads/check_map.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class map_errors : public suite {};

TEST_P(map_errors, name_what_is_wrong_and_write_nothing) {
  const std::vector<float> before(256, 1);
  buffer<float> memory = to_device(ctx(), before);
  const auto at = [&](int first, const shape& extents, const shape& strides = {}, dtype type = f32) {
    return any_view(memory.data() + first, type, extents, strides);
  };
  const auto call = [&](const any_view& a, const any_view& b, const any_view& out) {
    return [=, this] { add(ctx(), a, b, out); };
  };
  const any_view a = at(0, {2, 3});
  const any_view out = at(128, {2, 3});
  expect_refusal<value_error>({"add: a has shape (2, 3) and b has shape (3, 2)"}, call(a, at(64, {3, 2}), out));
  expect_refusal<value_error>({"a has shape (2, 3) and out has shape (6)"}, call(a, a, at(128, {6})));
  expect_refusal<value_error>({"b has shape (1, 2, 3) and out has shape (2, 3)"}, call(a, at(64, {1, 2, 3}), out));
  expect_refusal<value_error>({"out has shape (1, 3)"}, call(a, a, at(128, {1, 3})));
  expect_refusal<type_error>({"a is f32, b is f16 and out is f32"}, call(a, at(64, {2, 3}, {}, f16), out));
  expect_refusal<type_error>({"multiply", "out is i32"}, [&] { multiply(ctx(), a, a, at(128, {2, 3}, {}, i32)); });
  expect_refusal<value_error>({"a and out overlap in part"}, call(a, a, at(1, {2, 3})));
  expect_refusal<value_error>({"b and out overlap in part"}, call(a, at(128, {3}), out));
  expect_refusal<value_error>({"overlap in part"}, call(at(0, {2, 2}), at(0, {2, 2}, {1, 2}), at(0, {2, 2})));
  expect_refusal<value_error>({"share addresses"}, call(a, a, at(128, {2, 3}, {0, 1})));
  expect_refusal<value_error>({"b has 3 items but a null address"}, call(a, any_view(nullptr, f32, 3), out));
  const any_view none(nullptr, f32, 0);
  add(ctx(), none, none, none);
  EXPECT_TRUE(to_host(ctx(), memory) == before);
}

LANEWISE_RUN_ON(map_errors, device_targets());

TEST(map_checker, sees_a_wrong_item_a_wrong_zero_and_a_nan) {
  const auto fault = [](std::vector<float> out) {
    return workloads::check_map(true, std::vector{2.0F, 0.0F}, std::vector{-3.0F}, out).fault;
  };
  EXPECT_EQ(fault({-6, -0.0F}), "");
  EXPECT_EQ(fault({-1, -0.0F}), "out[0] is -1 but should be -6");
  EXPECT_EQ(fault({-6, 0}), "out[1] is 0, with the wrong sign");
  EXPECT_NE(fault({-6, static_cast<float>(nan)}), "");
}

class huge_maps : public suite {};

// Each kernel in turn, on a matrix of more than 2^32 bytes.
TEST_P(huge_maps, reach_every_item) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  constexpr std::int64_t side = 65'537;
  std::vector<std::uint8_t> line(side, 1);
  line.back() = 3;
  buffer<std::uint8_t> factors = to_device(ctx(), line);
  buffer<std::uint8_t> items(ctx(), side * side);
  const view<std::uint8_t, 2> matrix(items.data(), {side, side});
  const auto fault = [&](std::int64_t sum, const values& end) {
    return first_difference("the sum", std::vector{reduce_to_host<std::int64_t>(ctx(), items)}, {value(sum)}) +
           first_difference("the end", to_host(ctx(), std::span(items).last(2)), end);
  };
  constexpr std::int64_t product_sum = (side + 2) * (side + 2);
  attempt("a column times a row", [&] {
    multiply(ctx(), view<std::uint8_t, 2>(factors.data(), {side, 1}), factors, matrix);
    return fault(product_sum, {3, 9});
  });
  attempt("dense, in place", [&] {
    add(ctx(), items, items, items);
    return fault(2 * product_sum, {6, 18});
  });
  attempt("an input whose two items are 2^32 apart", [&] {
    const view<std::uint8_t, 2> corners(items.data(), {64, 2}, {0, side * side - 1});
    buffer<std::uint8_t> sums(ctx(), 128);
    add(ctx(), corners, corners, view<std::uint8_t, 2>(sums.data(), {64, 2}));
    return first_difference("the sums", to_host(ctx(), std::span(sums).subspan(32, 4)), {4, 36, 4, 36});
  });
  attempt("all but the first column", [&] {
    const view<std::uint8_t, 2> rest(items.data() + 1, {side, side - 1}, {side, 1});
    add(ctx(), rest, rest, rest);
    return fault(4 * product_sum - 2 * (side + 2), {12, 36});
  });
}

LANEWISE_RUN_ON(huge_maps, at_full_speed(device_targets()));

}  // namespace
}  // namespace lanewise::tests
