// A CPU runs only its best kernels, so the others are called here, on shapes that take several tiles along each axis.
#include <gtest/gtest.h>

#include <algorithm>

#include "patterns/filter/checks.hpp"
#include "patterns/filter/cpu_kernels.hpp"
#include "runtime/ladder.hpp"
#include "workloads/check_filter.hpp"
#include "workloads/generate.hpp"

namespace lanewise::tests {
namespace {

using patterns::instruction_set;
using enum dtype;

struct tiled_case {
  dtype in, out;
  shape extents;
  shape window;
  bool channels = false;
};

const tiled_case tiled_cases[] = {
    {f32, f32, {70'001}, {6}},           {f32, f32, {75, 4500}, {3, 4}},      {u8, u8, {43, 1500, 3}, {5, 5}, true},
    {u16, f64, {2, 130, 70}, {7, 2}},    {f32, u16, {5001, 3}, {4, 5}},  // Turned, to make y the long axis.
    {f64, f32, {5001, 2, 3}, {2, 3, 4}},                                 // The same for z.
    {f32, f32, {12, 70, 40}, {3, 4, 5}}, {f64, f64, {3, 40, 700}, {9, 3, 3}}, {f32, f32, {6, 300, 40}, {3, 3}, true},
    {u8, f32, {3, 30}, {21, 71}},
};

/// The bytes of the result, which is checked too. A blur is a Gaussian about as wide as the window.
std::vector<std::byte> filtered(instruction_set set, int threads, const tiled_case& job, border mode, bool blur) {
  const context ctx = context::cpu(threads);
  const array in = workloads::generate(job.in, job.extents);
  array weights = workloads::generate(f32, job.window, workloads::distribution::normal);
  std::ranges::replace_if(weights.items<float>(), [](float weight) { return weight < -0.5F; }, 0);
  std::vector<double> sigmas(job.extents.size() - job.channels);
  std::transform(job.window.rbegin(), job.window.rend(), sigmas.rbegin(), [](double taps) { return taps / 8; });
  array out(ctx, job.out, job.extents);
  std::ranges::fill(out.bytes(), std::byte{0x7f});
  std::int64_t clipped = 0;
  const filter_options options{
      .border = mode, .fill = 3, .channels = job.channels, .clipped = {&clipped, i64, shape{1}}};

  using namespace patterns::filter;
  const any_const_view items = in.view();
  const kernel_use use = check_call(ctx, "filter", items, out.view(), options);
  const kernel taps = blur ? gaussian_kernel(use, sigmas, options.truncate) : given_kernel(use, weights.view(), false);
  const problems all(items, taps, out.view(), options);
  detail::execute(ctx, "filter", {}, [&](detail::call& run) { solve_with(set, run, all.first()); });
  const workloads::verdict found = blur ? workloads::check_gaussian_blur(items, out.view(), sigmas, options)
                                        : workloads::check_correlate(items, weights.view(), out.view(), options);
  EXPECT_EQ(found.fault, "") << "set " << static_cast<int>(set) << ", " << threads << " threads";
  return {out.bytes().begin(), out.bytes().end()};
}

TEST(filter_cpu_kernels, each_is_right_and_neither_fused_width_nor_threads_change_a_bit) {
  const instruction_set best = patterns::best_instruction_set();
  for (const tiled_case& job : tiled_cases) {
    for (const border mode : {border::reflect, border::wrap, border::constant}) {
      for (const bool blur : {false, true}) {
        SCOPED_TRACE(testing::Message() << "case " << &job - tiled_cases << ", border " << static_cast<int>(mode)
                                        << (blur ? ", blur" : ""));
        filtered(instruction_set::portable, 2, job, mode, blur);
        EXPECT_TRUE(filtered(best, 1, job, mode, blur) ==
                    filtered(std::min(best, instruction_set::avx2), 5, job, mode, blur));
      }
    }
  }
}

// A result this large goes past the cache, from rows that start anywhere in a line.
TEST(filter_cpu_kernels, streamed_results_are_right) {
  filtered(patterns::best_instruction_set(), 2, {f32, f32, {2100, 2101}, {2, 2}}, border::nearest, false);
}

}  // namespace
}  // namespace lanewise::tests
