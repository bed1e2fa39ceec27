// Contexts, buffers, views and the tables of variants.
#include <algorithm>
#include <cmath>
#include <set>

#include "harness/refusal.hpp"
#include "harness/streams.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

TEST(views, know_their_shape_and_strides) {
  std::vector<float> items(24);
  const view<float, 3> cube(items.data(), {2, 3, 4});
  EXPECT_EQ(cube.strides(), (std::array<std::int64_t, 3>{12, 4, 1}));
  EXPECT_EQ(cube.size(), 24);

  const any_const_view erased = view<const float, 3>(cube);
  EXPECT_EQ(erased.data(), items.data());
  EXPECT_EQ(erased.type(), dtype::f32);
  EXPECT_TRUE(std::ranges::equal(erased.extents(), cube.extents()));
  EXPECT_TRUE(std::ranges::equal(erased.strides(), cube.strides()));

  EXPECT_FALSE(any_const_view(any_view()).given());
  EXPECT_EQ(any_view().size(), 0);
  EXPECT_TRUE(any_view(nullptr, dtype::u8, 0).given());
  EXPECT_EQ(any_view(items.data(), dtype::f32, shape{}).size(), 1);
  static_assert(!std::is_convertible_v<const std::vector<float>&, any_view>);
}

TEST(views, refuse_impossible_shapes) {
  const auto make = [](const shape& extents, const shape& strides) {
    return [=] { static_cast<void>(any_view(nullptr, dtype::u8, extents, strides)); };
  };
  expect_refusal<value_error>({"negative"}, make({3, -1}, {}));
  expect_refusal<value_error>({"more than 8"}, make(shape(9, 1), {}));
  expect_refusal<value_error>({"1 strides"}, make({2, 2}, {1}));
  expect_refusal<value_error>({"past the limit"}, make({1 << 30, 1 << 30, 1 << 30}, {}));
}

TEST(contexts, never_fall_back_in_silence) {
  const std::vector<device_info> found = devices();
  EXPECT_EQ(found.at(0).kind, device_kind::cpu);
  const auto gpus = static_cast<int>(std::ranges::count(found, device_kind::cuda, &device_info::kind));
  expect_refusal<device_error>({"no GPU"}, [&] { context::cuda(gpus); });
  expect_refusal<value_error>({"threads is -1"}, [] { context::cpu(-1); });
  EXPECT_EQ(context::cpu(3).device().processors, 3);
  EXPECT_TRUE(gpus > 0 || context::best().device().kind == device_kind::cpu);
}

TEST(ladders, are_well_formed) {
  for (const std::string_view pattern : pattern_names()) {
    std::set<std::pair<device_kind, std::string_view>> seen;
    for (const variant_info& rung : variants(pattern)) {
      EXPECT_FALSE(rung.idea.empty()) << pattern << ' ' << rung.name;
      EXPECT_TRUE(rung.improves_on.empty() || seen.contains({rung.device, rung.improves_on})) << rung.name;
      EXPECT_TRUE(seen.emplace(rung.device, rung.name).second) << pattern << " has two of " << rung.name;
    }
    EXPECT_TRUE(seen.contains({device_kind::cpu, "reference"})) << pattern;
    EXPECT_TRUE(seen.contains({device_kind::cpu, "tuned"})) << pattern;
    EXPECT_EQ(seen.contains({device_kind::cuda, "tuned"}), !cuda_architectures().empty()) << pattern;
  }
  expect_refusal<value_error>({"no pattern 'juggle'", "reduce"}, [] { variants("juggle"); });
}

class runtime : public suite {};

TEST_P(runtime, buffers_copy_and_move) {
  const std::vector<int> items{3, 1, 2};
  buffer<int> first = to_device(ctx(), items);
  buffer<int> second(ctx(), 3);
  copy(ctx(), first, second);
  const int* address = second.data();
  buffer<int> moved(std::move(second));
  EXPECT_EQ(moved.data(), address);
  first = std::move(moved);
  EXPECT_EQ(first.data(), address);
  EXPECT_EQ(to_host(ctx(), first), items);
  EXPECT_TRUE(to_host(ctx(), buffer<int>(ctx(), 0)).empty());

  std::vector<int> shorter(2);
  expect_refusal<value_error>({"3 items", "has 2"}, [&] { copy(ctx(), first, shorter); });
  expect_refusal<value_error>({"size is -1"}, [&] { const buffer<int> unused(ctx(), -1); });
}

TEST_P(runtime, reduce_to_host_picks_a_type_that_holds_the_answer) {
  std::vector<std::uint8_t> items(1000, 200);
  items[700] = 201;
  const auto bytes = to_device(ctx(), items);
  static_assert(std::is_same_v<decltype(reduce_to_host(ctx(), bytes)), std::uint64_t>);
  EXPECT_EQ(reduce_to_host(ctx(), bytes), 200'001);
  EXPECT_EQ(reduce_to_host<std::uint8_t>(ctx(), bytes), 200'001 % 256);
  EXPECT_EQ(reduce_to_host<double>(ctx(), bytes, {.op = op::max}), 201);
  EXPECT_EQ(reduce_to_host<int>(ctx(), bytes, {.op = op::argmax}), 700);
  expect_refusal<type_error>({"every index", "int64_t"},
                             [&] { reduce_to_host<float>(ctx(), bytes, {.op = op::argmax}); });
  expect_refusal<type_error>({"700", "u8"}, [&] { reduce_to_host<std::uint8_t>(ctx(), bytes, {.op = op::argmax}); });

  const auto reals = to_device(ctx(), std::vector{0.5F, -2.25F, NAN});
  EXPECT_TRUE(std::isnan(reduce_to_host(ctx(), reals, {.op = op::min})));
  EXPECT_EQ(reduce_to_host(ctx(), std::span(reals).first(2)), -1.75F);
  expect_refusal<type_error>({"-2.25"},
                             [&] { reduce_to_host<int>(ctx(), std::span(reals).first(2), {.op = op::min}); });
}

TEST_P(runtime, empty_arrays_may_have_null_addresses) {
  const any_view none(nullptr, dtype::f32, 0);
  EXPECT_EQ(reduce_to_host<float>(ctx(), none), 0);
  inclusive_scan(ctx(), none, none);
  exclusive_scan(ctx(), none, none, {.op = op::max});

  const std::vector<std::int64_t> ones(5, 1);
  const std::vector<std::int64_t> zeros(5, 0);
  auto counts = to_device(ctx(), ones);
  histogram(ctx(), none, counts);
  EXPECT_EQ(to_host(ctx(), counts), zeros);
  auto offsets = to_device(ctx(), ones);
  partition_pairs(ctx(), none, none, none, none, offsets, {.partitions = 4});
  EXPECT_EQ(to_host(ctx(), offsets), zeros);
}

TEST_P(runtime, copies_of_a_context_share_its_scratch) {
  const context twin = ctx();  // NOLINT(performance-unnecessary-copy-initialization)
  auto keys = to_device(ctx(), std::vector<std::uint32_t>(100'000, 7));
  buffer<std::int64_t> offsets(ctx(), 5);
  partition(ctx(), keys, keys, offsets, {.partitions = 4});
  EXPECT_GT(twin.scratch_bytes(), 0);
  twin.release_scratch();
  EXPECT_EQ(ctx().scratch_bytes(), 0);
  EXPECT_EQ(to_host(twin, offsets), (std::vector<std::int64_t>{0, 0, 0, 0, 100'000}));
}

LANEWISE_RUN_ON(runtime, device_targets());

class gpu_runtime : public suite {};

TEST_P(gpu_runtime, the_best_context_is_a_gpu) { EXPECT_EQ(context::best().device().kind, device_kind::cuda); }

TEST_P(gpu_runtime, a_captured_scan_replays) {
  auto in = to_device(ctx(), std::vector{3, 1, 2});
  buffer<int> out(ctx(), 3);
  const auto replay = capture(ctx().stream(), [&] { inclusive_scan(ctx(), in, out); });
  const std::vector ones{1, 1, 1};
  copy(ctx(), ones, in);
  replay();
  EXPECT_EQ(to_host(ctx(), out), (std::vector{1, 2, 3}));
}

LANEWISE_RUN_ON(gpu_runtime, only_on(device_kind::cuda, device_targets()));

}  // namespace
}  // namespace lanewise::tests
