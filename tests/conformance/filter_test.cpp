// Convolution and blurs on every variant: each type, border and layout, and sizes around each path of the tuned
// kernels.
#include <cmath>

#include "conformance/filter_suite.hpp"
#include "harness/settings.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class filter_results : public filter_suite {
 protected:
  /// Around the tuned kernel's tiles. The simulator gets those of the teaching rungs and of the tiny policy, and a few.
  std::vector<shape> image_shapes() {
    std::vector<shape> shapes = shapes_around(8, 32);
    for (const shape& extents : shapes_around(64, 128)) {
      if (on_gpu() || one_in(5)) shapes.push_back(extents);
    }
    return shapes;
  }
};

TEST_P(filter_results, every_pair_of_types) {
  for (const dtype in : pixel_types) {
    for (const dtype out : pixel_types) {
      for (const filter_kernel& kernel : {filter_kernel(full_weights({3, 3})), {any_weights({2, 3})}, any_blur({1})}) {
        filter_case job = varied({5, pick({16, 19})}, kernel);
        job.in = in;
        job.out = out;
        insist(trial_of(job));
      }
    }
  }
}

TEST_P(filter_results, every_border_on_tiny_arrays_and_under_larger_kernels) {
  const std::pair<shape, shape> arrays_and_kernels[] = {
      {{1}, {4}},       {{2}, {7}},       {{3}, {20}},         {{1, 1}, {3, 3}},       {{1, 5}, {4, 3}},
      {{5, 1}, {3, 4}}, {{2, 3}, {9, 9}}, {{4, 16}, {15, 15}}, {{1, 2, 3}, {3, 2, 1}}, {{3, 1, 2}, {8, 3, 5}}};
  for (const border mode : all_borders) {
    for (const auto& [extents, sides] : arrays_and_kernels) {
      const std::vector<int> radii(sides.begin(), sides.end());
      for (const filter_kernel& kernel : {filter_kernel(any_weights(sides)), any_blur(radii)}) {
        filter_case job = varied(extents, kernel);
        job.options.border = mode;
        offer(job);
      }
    }
  }
}

TEST_P(filter_results, odd_squares_around_each_tile) {
  for (const shape& extents : image_shapes()) {
    for (std::int64_t side = 1; side <= 17; side += 2) offer(varied(extents, full_weights({side, side})));
    offer(varied(extents, full_weights({1 + roll(20), 3 + 2 * roll(7)})));
  }
}

TEST_P(filter_results, even_sparse_and_thin_kernels_around_each_tile) {
  const shape kernels[] = {{2, 2}, {4, 6}, {3, 8}, {8, 3}, {1, 7}, {7, 1}, {5}, {16, 16}, {2, 33}, {40, 2}};
  for (const shape& extents : image_shapes()) {
    for (const shape& sides : kernels) offer(varied(extents, any_weights(sides)));
    offer(varied(extents, given_weights{{5, 5}, weighting::sparse}));
  }
}

TEST_P(filter_results, blurs_around_each_tile) {
  for (const shape& extents : image_shapes()) {
    for (const int radius : {0, 1, 2, 3, 4, 6, 8, 12, 16, 17, 32, 33, 70}) offer(varied(extents, any_blur({radius})));
    for (const int radius : {1, 5, 40}) {
      offer(varied(extents, any_blur({radius, static_cast<int>(roll(3))})));
      offer(varied(extents, any_blur({static_cast<int>(roll(3)), radius})));
    }
  }
}

TEST_P(filter_results, channels) {
  for (shape extents : image_shapes()) {
    extents.push_back(pick({1, 2, 3, 3, 4, 4, 5, 37}));
    const std::int64_t side = pick({2, 3, 5, 7});
    offer(varied(extents, any_weights({side, side}), true));
    offer(varied(extents, any_blur({pick({1, 2, 8, 20})}), true));
  }
  for (const std::int64_t count : {2, 3, 300, 5000}) {
    offer(varied({6, count}, any_weights({3}), true));
    offer(varied({3, 2, 4, count}, any_blur({1}), true));
  }
}

TEST_P(filter_results, lines_of_every_length) {
  for (const std::int64_t length : small_sizes()) {
    for (const std::int64_t taps : {2, 3, 15, 101}) offer(varied({length}, any_weights({taps})));
    offer(varied({length}, any_blur({pick({1, 8, 100})})));
    offer(varied({pick({2, 31, 32, 70}), length}, any_weights({5})));
  }
}

TEST_P(filter_results, volumes) {
  const shape volumes[] = {{3, 4, 5}, {8, 8, 8}, {9, 7, 17}, {17, 9, 32}, {2, 65, 129}, {70, 3, 4}, {20, 130, 272}};
  const shape kernels[] = {{3, 3, 3}, {2, 2, 2}, {5, 5, 5}, {7, 7, 7}, {3, 1, 1}, {1, 3, 3}, {4, 3, 5}, {11, 9, 11}};
  const std::vector<int> blurs[] = {{1}, {2}, {8}, {2, 0, 0}, {0, 1, 2}, {1, 0, 1}, {1, 2, 0}, {20, 1, 1}};
  for (const shape& extents : volumes) {
    for (const shape& sides : kernels) offer(varied(extents, any_weights(sides)));
    for (const std::vector<int>& radii : blurs) offer(varied(extents, any_blur(radii)));
  }
}

// Past what a kernel's parameters hold, and then past what shared memory does.
TEST_P(filter_results, many_weights) {
  const shape kernels[] = {{448},     {449},    {896},      {897},    {29, 31},    {31, 31},   {1000, 1},
                           {2, 1000}, {70, 70}, {260, 250}, {70'001}, {70'001, 1}, {300, 3, 3}};
  for (const shape& extents : {shape{1, 2, 3}, shape{1, 9, 36}, shape{2, 70, 144}}) {
    for (const shape& sides : kernels) offer(varied(extents, any_weights(sides)));
  }
  // A radius that is longer than its axis would be folded.
  for (const int radius : {100, 223, 224, 447, 448, 3000, 20'000}) {
    offer(varied({radius + 5}, any_blur({radius})));
    if (radius > 3000) continue;
    offer(varied({5, radius + 16}, any_blur({1, radius})));
    offer(varied({radius + 3, 2}, any_blur({radius, 0})));
    offer(varied({radius, 36}, any_blur({radius, 1})));
    offer(varied({radius + 1, 2, 3}, any_blur({radius, 0, 1})));
  }
}

TEST_P(filter_results, each_offset_of_each_array) {
  for (int offset = 1; offset < 16; ++offset) {
    for (const filter_kernel& kernel : {filter_kernel(full_weights({3, 5})), any_blur({2})}) {
      filter_case job = varied(on_gpu() ? shape{140, 400} : shape{6, 48}, kernel);
      (one_in(2) ? job.in_place : job.out_place) = at_offset(offset);
      offer(job);
      job.in_place = job.out_place = at_offset(offset);
      offer(job);
    }
  }
}

TEST_P(filter_results, every_layout) {
  for (const order in : input_orders) {
    for (const order out : output_orders) {
      const bool channels = one_in(3);
      shape extents = on_gpu() ? shape{2, 70, 141} : shape{2, 5, 13};
      if (channels) extents.push_back(3);
      for (const filter_kernel& kernel : {filter_kernel(any_weights({3, 3})), any_blur({one_in(2), 1, 2})}) {
        filter_case job = varied(extents, kernel, channels);
        job.in_place = {in};
        job.out_place = {out};
        offer(job);
      }
    }
  }
}

TEST_P(filter_results, infinities_and_nan_reach_only_the_sums_that_use_them) {
  const shape extents = on_gpu() ? shape{150, 400} : shape{12, 36};
  const std::int64_t size = extents[0] * extents[1];
  const filler spoilt =
      planted(planted(planted(between(0, 200), {0, size / 2 + 9}, nan), {size - 1, size / 3}, infinity),
              {size / 3 + 2, extents[1] - 1}, -infinity);
  const filter_kernel kernels[] = {full_weights({3, 3}), full_weights({2, 4}), given_weights{{5, 5}, weighting::sparse},
                                   full_weights({5}),    any_blur({1}),        any_blur({0, 3}),
                                   any_blur({2, 1})};
  for (const filter_kernel& kernel : kernels) {
    for (const dtype out : {f32, f64, u8}) {
      filter_case job = varied(extents, kernel);
      job.in = f32;
      job.out = out;
      job.options.fill = pick<double>({0, NAN, -HUGE_VAL});
      job.items = spoilt;
      insist(trial_of(job));
    }
  }
}

TEST_P(filter_results, random_calls) {
  for (int round = 0; round < (GetParam().teaches() ? 200 : 600); ++round) {
    const std::int64_t axes = 1 + roll(3);
    const bool channels = one_in(4);
    const bool blurs = one_in(2);
    shape extents;
    shape sides;
    std::vector<int> radii;
    for (std::int64_t batches = one_in(2) ? 0 : 1 + roll(3); batches > 0; --batches) {
      extents.push_back(1 + roll(3));
      radii.push_back(0);
    }
    for (std::int64_t axis = 0; axis < axes; ++axis) {
      const std::int64_t extent = 1 + roll_size(axes == 1 ? 20'000 : axes == 2 ? 500 : 60);
      extents.push_back(one_in(3) ? (extent + 15) / 16 * 16 : extent);
      sides.push_back(1 + roll_size(axes == 3 ? 8 : 24));
      radii.push_back(static_cast<int>(sides.back() / 2));
    }
    if (channels) extents.push_back(1 + roll(5));
    filter_case job = varied(extents, blurs ? any_blur(radii) : any_weights(sides), channels);
    job.options.truncate = pick({4.0, 4.0, 2.5, 6.0});
    job.in_place = pick_placement(input_orders);
    job.out_place = pick_placement(output_orders);
    if (is_float(job.in) && one_in(6)) job.items = with_specials(mixed(), 200);
    offer(job);
  }
}

LANEWISE_RUN_ON(filter_results, targets_of({"filter"}));

class large_filter : public filter_suite {};

TEST_P(large_filter, long_thin_shapes_pass_the_grid_limit) {
  for (const shape& extents : {shape{2'100'000, 2}, shape{2, 2'100'000}}) {
    insist(trial_of(varied(extents, one_in(2) && on_gpu() ? full_weights({3, 3}) : any_weights({2, 2}))));
    if (on_gpu()) insist(trial_of(varied(extents, any_blur({1}))));
  }
  if (!on_gpu()) return;
  insist(trial_of(varied({2'100'000, 1, 2}, full_weights({3, 1, 3}))));
  insist(trial_of(varied({600'000, 2, 2}, any_blur({1}))));
  insist(trial_of(varied({2, 2, 600'000}, any_blur({1}), true)));
}

TEST_P(large_filter, images_lines_and_volumes_that_fill_a_gpu) {
  if (!on_gpu()) GTEST_SKIP() << "it is for a GPU";
  for (const shape& extents : {shape{2048, 2048}, shape{1999, 2051}}) {
    for (const std::int64_t side : {3, 4, 7, 15}) offer(varied(extents, full_weights({side, side})));
    for (const int radius : {1, 8, 15}) offer(varied(extents, any_blur({radius})));
  }
  for (const dtype type : pixel_types) {
    offer({{1080, 1920, 3}, full_weights({5, 5}), type, type, {.channels = true}});
    offer({{1080, 1920, 4}, gaussian_sigmas{{2}}, type, type, {.channels = true}});
  }
  offer(varied({5'000'003}, any_weights({9})));
  offer(varied({1 << 22}, any_blur({20})));
  offer(varied({130, 140, 160}, full_weights({3, 3, 3})));
  offer(varied({130, 140, 161}, any_blur({3})));
}

// A stride of 0 makes a vast input of one item. Its result is the input of the dense calls.
TEST_P(large_filter, results_past_32_bits) {
  if (!chosen_settings().huge || variant() != "tuned") GTEST_SKIP() << "it runs for tuned, with LANEWISE_TEST_HUGE=1";
  constexpr std::int64_t width = 1 << 16;
  constexpr std::int64_t many = (width + 1) * width;
  attempt("2^32 + 2^16 items of u8", [&]() -> std::string {
    buffer<std::uint8_t> first(ctx(), many);
    buffer<std::uint8_t> second(ctx(), many);
    buffer<std::int64_t> clipped(ctx(), 1);
    const auto ends_with = [&](buffer<std::uint8_t>& items, const std::vector<std::uint8_t>& expected) {
      return to_host(ctx(), std::span(items).last(expected.size())) == expected;
    };
    const buffer<std::uint8_t> item = to_device(ctx(), std::vector<std::uint8_t>{100});
    const view<const std::uint8_t> vast(item.data(), {many}, {0});
    correlate(ctx(), vast, std::vector{1, 1, 1}, first, {.border = border::constant, .clipped = clipped});
    if (!ends_with(first, {255, 255, 200})) return "the end of a line is wrong";
    if (to_host(ctx(), clipped)[0] != many - 2) return message("clipped is ", to_host(ctx(), clipped)[0]);

    correlate(ctx(), first, std::vector{0.25, 0.25, 0.5}, second, {.border = border::constant});
    if (!ends_with(second, {255, 228, 114})) return "the end of a dense line is wrong";
    const view<std::uint8_t, 2> in(first.data(), {width + 1, width});
    const view<std::uint8_t, 2> out(second.data(), in.extents());
    box_blur(ctx(), in, out, 1);
    if (!ends_with(second, {255, 243, 231})) return "the last row of a blur is wrong";
    const std::vector<float> weights(9, 0.0625);
    correlate(ctx(), in, view<const float, 2>(weights.data(), {3, 3}), out, {.border = border::wrap});
    return ends_with(second, {143, 140, 137}) ? "" : "the last row of a correlation is wrong";
  });
}

LANEWISE_RUN_ON(large_filter, at_full_speed(targets_of({"filter"})));

}  // namespace
}  // namespace lanewise::tests
