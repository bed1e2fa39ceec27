// Each refusal of a filter names the operation, the argument and the fix.
#include <lanewise/buffer.hpp>

#include <cmath>

#include "conformance/filter_suite.hpp"
#include "harness/refusal.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;
using phrases = std::initializer_list<std::string_view>;

class filter_errors : public testing::Test {
 protected:
  any_view in(const shape& extents = {4, 4}, dtype type = f32) { return {in_.data(), type, extents}; }
  any_view out(const shape& extents = {4, 4}, dtype type = f32) { return {out_.data(), type, extents}; }
  any_const_view ones(const shape& extents) const { return {&one_, f64, extents, shape(extents.size(), 0)}; }

  const context cpu = context::cpu();

 private:
  std::vector<double> in_ = std::vector<double>(64);
  std::vector<double> out_ = in_;
  double one_ = 1;
};

TEST_F(filter_errors, of_the_arrays) {
  expect_refusal<type_error>({"convolve: in is i32", "u8, u16, f32 or f64"},
                             [&] { convolve(cpu, in({4}, i32), ones({3}), out({4})); });
  expect_refusal<type_error>({"box_blur: out is f16"}, [&] { box_blur(cpu, in(), out({4, 4}, f16), 1); });
  expect_refusal<value_error>({"out has shape (4, 3) and in has shape (4, 4)"},
                              [&] { gaussian_blur(cpu, in(), out({4, 3}), 1.0); });
  expect_refusal<value_error>({"correlate: in and out overlap"}, [&] { correlate(cpu, in(), ones({3}), in()); });
  expect_refusal<value_error>({"in has shape ()", "needs an axis"}, [&] { box_blur(cpu, in({}), out({}), 1); });
  expect_refusal<value_error>({"before that of the channels"},
                              [&] { box_blur(cpu, in({4}), out({4}), 1, {.channels = true}); });
}

TEST_F(filter_errors, of_the_weights) {
  const auto refused = [&](phrases wanted, const any_const_view& weights, const filter_options& options = {}) {
    expect_refusal<value_error>(wanted, [&] { correlate(cpu, in(), weights, out(), options); });
  };
  refused({"correlate: weights has shape (3, 0)", "at least one"}, ones({3, 0}));
  refused({"at least one"}, {});
  refused({"weights has shape ()", "1, 2 or 3 axes"}, ones({}));
  refused({"1, 2 or 3 axes"}, ones({1, 1, 1, 1}));
  refused({"(3, 3, 3) and in has shape (4, 4)"}, ones({3, 3, 3}));
  refused({"(3, 3) and in has shape (4, 4), whose last axis is channels"}, ones({3, 3}), {.channels = true});
  refused({"limit of 4,194,304"}, ones({2048, 2049}));
  refused({"limit of 4,194,304"}, ones({std::int64_t{1} << 50}));
  refused({"null address"}, {nullptr, f32, 3});
  refused({"align it"}, {static_cast<const char*>(in().data()) + 1, f32, 3});
  refused({"weight 1 is nan"}, std::vector<double>{1, NAN});
  refused({"weight 0 is 1e+39", "finite in f32"}, std::vector{1e39});
  EXPECT_NO_THROW(correlate(cpu, in(), std::vector{1e39}, out({4, 4}, f64)));
  EXPECT_NO_THROW(correlate_workspace_bytes(cpu, in(), ones({2048, 2048}), out(), {.variant = "reference"}));
}

TEST_F(filter_errors, of_radii_and_sigmas) {
  const auto box = [&](phrases wanted, const shape& extents, const auto& radius) {
    expect_refusal<value_error>(wanted, [&] { box_blur(cpu, in(extents), out(extents), radius); });
  };
  box({"box_blur: radius is -1", "0 to 1,000,000"}, {4}, -1);
  box({"radius is 1000001"}, {4}, 1'000'001);
  box({"radius is 2147483647"}, {4, 4}, std::vector{1, INT32_MAX});
  box({"radii has 1 value and in has shape (4, 4)", "give 2"}, {4, 4}, std::vector{1});
  box({"three axes at most", "0 for the batches"}, {2, 2, 2, 2}, 1);
  box({"radii[0] is 1", "make it 0"}, {2, 2, 2, 2}, std::vector{1, 1, 1, 1});

  const auto gaussian = [&](phrases wanted, double sigma, double truncate = 4) {
    expect_refusal<value_error>(wanted, [&] { gaussian_blur(cpu, in(), out(), sigma, {.truncate = truncate}); });
  };
  gaussian({"gaussian_blur: sigma is -1", "0 or more"}, -1);
  gaussian({"sigma is nan"}, NAN);
  gaussian({"sigma is inf"}, HUGE_VAL, 0);
  gaussian({"truncate is -2"}, 1, -2);
  gaussian({"sigma is 250001 and truncate is 4, so the radius is 1000004", "limit is 1,000,000"}, 250'001);
  gaussian({"the radius is inf"}, 1e300, 1e300);
}

TEST_F(filter_errors, of_the_options) {
  std::vector<std::int64_t> two(2);
  std::vector<int> narrow(1);
  const auto blur = [&](const filter_options& options) {
    return [&, options] { box_blur(cpu, in(), out(), 1, options); };
  };
  expect_refusal<type_error>({"clipped is i32", "i64 or u64"}, blur({.clipped = narrow}));
  expect_refusal<value_error>({"clipped has 2 items"}, blur({.clipped = two}));
  expect_refusal<value_error>({"out and clipped overlap"}, blur({.clipped = out({1}, i64)}));
  expect_refusal<value_error>({"workspace and in overlap"},
                              blur({.workspace = {static_cast<std::byte*>(in().data()), 8}}));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  expect_refusal<value_error>({"border is 5", "reflect, mirror"}, blur({.border = static_cast<border>(5)}));
  expect_refusal<value_error>({"fill is 1e+39", "make out f64"}, blur({.border = border::constant, .fill = 1e39}));
  expect_refusal<value_error>({"no variant 'fast'"}, blur({.variant = "fast"}));
}

class filter_memory : public suite {};

TEST_P(filter_memory, weights_on_the_device_are_refused) {
  const buffer<float> in = to_device(ctx(), std::vector<float>{1, 2, 3});
  buffer<float> out(ctx(), 3);
  expect_refusal<value_error>({"convolve: weights is in device memory", "to_host"},
                              [&] { convolve(ctx(), in, in, out); });
  const std::vector<float> on_host(3);
  expect_refusal<value_error>({"in is in host memory"}, [&] { convolve(ctx(), on_host, on_host, out); });
}

LANEWISE_RUN_ON(filter_memory,
                those(device_targets(), [](const target& each) { return each.device != device_kind::cpu; }));

}  // namespace
}  // namespace lanewise::tests
