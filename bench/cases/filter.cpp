// Convolutions and blurs with the nearest border, which is the one that NPP has. It filters one image at a time, with
// no f64 and no third axis; the other cases, and the CPU's, meet a copy.
#include <lanewise/filter.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/baselines/filter_request.hpp"
#include "bench/cases.hpp"
#include "bench/timing.hpp"
#include "patterns/pixels.hpp"
#include "runtime/message.hpp"
#include "workloads/check_filter.hpp"
#include "workloads/items.hpp"

namespace lanewise::bench {
namespace {

using detail::message;
using enum dtype;

struct pixel {
  dtype type;
  int channels = 1;
};

/// One filter, with what our side and NPP need to run it.
struct recipe {
  std::string name;
  shape window;
  std::vector<float> weights;  ///< Of a blur, those along one axis.
  double terms;                ///< For each result.
  std::vector<filter_method> methods;
  std::function<void(const context&, const any_const_view& in, const any_view& out, const filter_options&)> run{};
  std::function<workloads::verdict(const any_const_view& in, const any_const_view& out, const filter_options&)> check{};
};

std::vector<float> adding_to_one(std::vector<float> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (float& weight : weights) weight = static_cast<float>(weight / total);
  return weights;
}

/// Random weights, which are not separable. Those of a `disc` are zero outside a circle.
recipe convolution(const shape& window, bool disc = false) {
  const array drawn = workloads::generate(f32, window, distribution::uniform, 7);
  std::vector<float> weights(drawn.items<float>().begin(), drawn.items<float>().end());
  const std::int64_t side = window.back();
  const std::int64_t radius = side / 2;
  for (std::int64_t tap = 0; disc && tap < drawn.size(); ++tap) {
    const std::int64_t y = tap / side - radius;
    const std::int64_t x = tap % side - radius;
    if (x * x + y * y > radius * radius) weights[tap] = 0;
  }
  weights = adding_to_one(weights);

  recipe made{message(window[0], window.size() == 1 ? "_taps" : ""),
              window,
              weights,
              static_cast<double>(drawn.size() - std::ranges::count(weights, 0)),
              {filter_method::convolution}};
  for (std::size_t axis = 1; axis < window.size(); ++axis) made.name += message('x', window[axis]);
  if (disc) made.name += "_disc";
  if (window.size() == 1) made.methods.push_back(filter_method::row);
  made.run = [=](const context& ctx, const any_const_view& in, const any_view& out, const filter_options& options) {
    convolve(ctx, in, {weights.data(), f32, window}, out, options);
  };
  made.check = [=](const any_const_view& in, const any_const_view& out, const filter_options& options) {
    return workloads::check_convolve(in, {weights.data(), f32, window}, out, options);
  };
  return made;
}

recipe blur(std::string_view name, int amount, int axes, const std::vector<float>& factors) {
  const std::int64_t taps = std::ssize(factors);
  return {message(name, '_', amount, axes == 3 ? "_in_3d" : ""),
          shape(axes, taps),
          adding_to_one(factors),
          static_cast<double>(axes * taps),
          {filter_method::row_and_column, filter_method::gaussian}};
}

recipe gaussian(int sigma, int axes = 2) {
  std::vector<float> factors;
  for (int distance = -4 * sigma; distance <= 4 * sigma; ++distance) {
    factors.push_back(static_cast<float>(std::exp(-0.5 * distance * distance / sigma / sigma)));
  }
  recipe made = blur("gaussian", sigma, axes, factors);
  made.run = [=](const context& ctx, const any_const_view& in, const any_view& out, const filter_options& options) {
    gaussian_blur(ctx, in, out, sigma, options);
  };
  made.check = [=](const any_const_view& in, const any_const_view& out, const filter_options& options) {
    return workloads::check_gaussian_blur(in, out, {static_cast<double>(sigma)}, options);
  };
  return made;
}

recipe box(int radius) {
  recipe made = blur("box", radius, 2, std::vector<float>(2 * radius + 1, 1));
  made.methods.insert(made.methods.end(), {filter_method::box, filter_method::large_box});
  made.run = [=](const context& ctx, const any_const_view& in, const any_view& out, const filter_options& options) {
    box_blur(ctx, in, out, radius, options);
  };
  made.check = [=](const any_const_view& in, const any_const_view& out, const filter_options& options) {
    return workloads::check_box_blur(in, out, {radius}, options);
  };
  return made;
}

/// NPP rounds down, and after each pass. So its integers need only be near the CPU's.
workloads::verdict check_levels(const recipe& filter, const any_const_view& in, const any_const_view& out,
                                const filter_options& options) {
  constexpr double most_levels = 2;
  array expected(context::cpu(), out.type(), shape(out.extents().begin(), out.extents().end()));
  filter.run(expected.owner(), in, expected.view(), options);
  double worst = 0;
  std::int64_t worst_item = 0;
  patterns::with_pixel_type(out.type(), [&]<class T>(T) {
    for (std::int64_t item = 0; item < out.size(); ++item) {
      const double off = std::abs(1.0 * expected.items<T>()[item] - static_cast<const T*>(out.data())[item]);
      if (off > worst) worst = off, worst_item = item;
    }
  });
  if (worst <= most_levels) return {true, worst, ""};
  return {false, worst,
          message("item ", worst_item, " is off by ", worst, " levels from ",
                  workloads::items_of(expected).reals()[worst_item])};
}

/// Whichever of NPP's ways to this result is the fastest.
rival fastest_npp(workbench& bench, const recipe& filter, filter_request request,
                  const std::function<workloads::verdict()>& check) {
  constexpr std::string_view names[] = {"filter",       "row filter", "row and column filters",
                                        "Gauss filter", "box filter", "advanced box filter"};
  const input weights = bench.given({filter.weights.data(), f32, shape{std::ssize(filter.weights)}});
  request.weights = static_cast<const float*>(weights.device.data());
  std::vector<rival> ways;
  std::vector<timed_call> calls;
  for (const filter_method method : filter.methods) {
    // These two visit the whole square for each result, which takes seconds if it is large.
    if ((method == filter_method::gaussian || method == filter_method::box) && filter.window[0] > 17) continue;
    request.method = method;
    ways.push_back(vendor_rival(bench, "npp", request, check, names[static_cast<int>(method)]));
    if (!ways.back().run || filter.methods.size() == 1) return ways.back();
    calls.push_back(ways.back().run);
  }
  const std::vector<double> ms = time_in_turns(stopwatch_for(bench.ctx()), calls, {20, 3, 15, 1, 0}).median_ms;
  return ways[std::ranges::min_element(ms) - ms.begin()];
}

contest filter_contest(pixel item, const recipe& filter, workbench& bench, const shape& sides) {
  const context& ctx = bench.ctx();
  const filter_options options{.border = border::nearest, .channels = item.channels > 1};
  shape extents = sides;
  if (options.channels) extents.push_back(item.channels);
  const input in = bench.generated(item.type, extents);
  const output out = bench.result(item.type, extents);
  contest match{
      .bytes = 2 * in.host.size() * size_of(item.type),
      .run = [=](std::string_view variant) { filter.run(ctx, in.device, out.device, with_variant(options, variant)); },
      .check =
          [=](std::string_view variant) {
            return filter.check(in.host, out.fetch(ctx), with_variant(options, variant));
          },
      .operations = 2 * filter.terms * static_cast<double>(in.host.size())};
  const bool too_tall = sides.size() == 2 && sides[0] > 500'000;  // NPP's launch fails on millions of rows.
  if (!bench.on_gpu() || sides.size() > 2 || item.type == f64 || too_tall) {
    match.baseline = copy_rival(bench, match.bytes);
    return match;
  }
  const auto rows_of = [](const shape& lengths) { return static_cast<int>(lengths.size() == 2 ? lengths[0] : 1); };
  const filter_request request{.method = {},
                               .type = item.type,
                               .in = in.device.data(),
                               .out = out.device.data(),
                               .height = rows_of(sides),
                               .width = static_cast<int>(sides.back()),
                               .channels = item.channels,
                               .weights = nullptr,
                               .weights_height = rows_of(filter.window),
                               .weights_width = static_cast<int>(filter.window.back())};
  match.baseline = fastest_npp(bench, filter, request, [=] {
    if (item.type == f32) return filter.check(in.host, out.fetch(ctx), options);
    return check_levels(filter, in.host, out.fetch(ctx), options);
  });
  return match;
}

}  // namespace

void add_filter_cases(case_list& cases) {
  const auto add = [&](pixel item, const shape& sides, const recipe& filter, target aim = {}) -> benchmark& {
    const std::string what = message(item.type, item.channels > 1 ? message('x', item.channels) : "");
    benchmark& added = cases.add_shape(what, sides, filter.name, std::bind_front(filter_contest, item, filter), aim);
    if (sides.size() == 3) {
      // A test's size is for two axes, and would leave a volume too large.
      added.prepare = [whole = added.size, prepare = added.prepare](workbench& bench, std::int64_t size) {
        return prepare(bench, size < whole ? size / 32 : size);
      };
    }
    return added;
  };
  const bool gpu = cases.on_gpu();
  const std::int64_t side = gpu ? 8192 : 4096;
  const shape image{side, side};
  const shape photo{side / 2, side / 2};
  const shape volume(3, side / 16);
  const std::int64_t items = side * side;

  add({f32}, image, convolution({3, 3}), gpu ? target{1.0, 1.15} : target{}).main = true;
  add({f32}, image, convolution({7, 7}), gpu ? target{4.5, 7.5} : target{}).main = true;
  add({f32}, image, convolution({15, 15}), gpu ? target{5, 8} : target{}).main = true;
  for (const std::int64_t taps : {4, 5, 9, 31}) add({f32}, image, convolution({taps, taps}));
  add({f32}, image, convolution({9, 9}, true));
  for (const std::int64_t other : {std::int64_t{64}, side / 16, side / 4, side - 1, 2 * side}) {
    for (const std::int64_t taps : {3, 7}) add({f32}, {other, other}, convolution({taps, taps}));
  }
  for (const pixel item : {pixel{u8}, {u8, 3}, {u8, 4}, {u16}, {f64}}) {
    for (const std::int64_t taps : {3, 7}) add(item, item.channels > 1 ? photo : image, convolution({taps, taps}));
  }
  for (const std::int64_t taps : {5, 63}) add({f32}, {items}, convolution({taps}));
  add({f32}, {items / 16}, convolution({1023}));
  for (const std::int64_t taps : {3, 5}) add({f32}, volume, convolution({taps, taps, taps}));
  // Long and thin, and batches.
  for (const shape& sides :
       {shape{16, items / 16}, {items / 16, 16}, {items / 1024, 28, 28}, {items >> 14, 128, 128}}) {
    add({f32}, sides, convolution({5, 5}));
  }

  for (const int sigma : {1, 2, 8, 32}) {
    add({f32}, image, gaussian(sigma)).main = sigma == 2;
    add({u8, 3}, photo, gaussian(sigma));
  }
  add({f32}, volume, gaussian(1, 3));
  add({f32}, shape(3, side / 32), gaussian(2, 3));
  if (gpu) add({f32}, {128, 128, 128}, gaussian(8, 3));  // Checking it needs many cores.
  for (const int radius : {1, 5, 25}) add({f32}, image, box(radius));
  add({u8, 3}, photo, box(2));
  cases.show_ladder_on({"f32/8192/7x7", "f32/512/3x3x3", "f32/8192/gaussian_1"});
}

}  // namespace lanewise::bench
