// Stencils without the reference, whose arithmetic every variant shares: known answers, a plain formula, and refusals.
#include <cmath>

#include "conformance/stencil_cases.hpp"
#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"
#include "workloads/check_stencil.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

/// A step as the header words it, in long double.
values by_formula(const values& cells, const shape& extents, const std::vector<double>& weights) {
  const auto radius = std::ssize(weights) - 1;
  values next = cells;
  for (std::int64_t index = 0; index < std::ssize(cells); ++index) {
    value sum = weights[0] * cells[index];
    bool inside = true;
    std::int64_t stride = 1;
    for (auto extent = extents.rbegin(); extent != extents.rend(); stride *= *extent++) {
      const std::int64_t place = index / stride % *extent;
      inside = inside && place >= radius && place + radius < *extent;
      for (int k = 1; inside && k <= radius; ++k)
        sum += weights[k] * (cells[index - k * stride] + cells[index + k * stride]);
    }
    if (inside) next[index] = sum;
  }
  return next;
}

class stencil_answers : public suite {
 protected:
  void expect(stencil_case job, const values& cells, const values& result) {
    job.fill = listed(cells);
    const trial known = trial_of(job).expecting(1, result);
    attempt(known.describe(), [&] { return staged(known, ctx(), variant()).run(1); });
  }
};

TEST_P(stencil_answers, worked_by_hand) {
  for (const dtype type : {f32, f64}) {
    const values cells{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13};
    // 10 × 6 + 2 × (2 + 5 + 7 + 10) and 10 × 7 + 2 × (3 + 6 + 8 + 11); then the same on those.
    expect({type, {3, 4}, {10, 2}}, cells, {1, 2, 3, 4, 5, 108, 126, 8, 9, 10, 11, 13});
    expect({type, {3, 4}, {10, 2}, 2}, cells, {1, 2, 3, 4, 5, 1366, 1520, 8, 9, 10, 11, 13});
    expect({type, {3, 4}, {10, 2}, 0}, cells, cells);

    values cube(27);
    for (int index = 0; index < 27; ++index) cube[index] = index * index;
    values result = cube;
    result[13] = 2 * (1 + 9 + 81);  // The second differences of the squares, at strides of 1, 3 and 9.
    expect({type, {3, 3, 3}, {-6, 1}}, cube, result);
  }
}

TEST_P(stencil_answers, one_cell_spreads_as_a_star_of_the_weights) {
  constexpr int side = 17;
  constexpr int middle = side * side * side / 2;
  const std::vector<double> weights{2, 3, 5, 7, 11};
  for (const value peak : {1.0L, infinity, nan}) {
    values cells(side * side * side, 0);
    cells[middle] = peak;
    values star = cells;
    for (const int stride : {1, side, side * side}) {
      for (int k = -4; k <= 4; ++k) star[middle + k * stride] = peak * weights[std::abs(k)];
    }
    expect({f32, {side, side, side}, weights}, cells, star);
  }
}

TEST_P(stencil_answers, products_are_fused) {
  // The product is 1 + 2^-11 + 2^-24, whose last bit f32 would round away before the -1 was added.
  const value near_one = 1 + 0x1p-12L;
  expect({f32, {3, 3}, {static_cast<double>(near_one), 1}}, {0, -1, 0, 0, near_one, 0, 0, 0, 0},
         {0, -1, 0, 0, 0x1p-11L + 0x1p-24L, 0, 0, 0, 0});
}

TEST_P(stencil_answers, agree_with_the_formula) {
  for (stencil_case job : every_star({2, 3, 6}, 2)) {
    job.fill = between(-1, 1);
    trial compared = trial_of(job);
    compared.inspections = {[job](const call_site& at) -> std::string {
      const values once = by_formula(values_of(at.arrays[0]), job.extents, job.weights);
      const values wanted = by_formula(once, job.extents, job.weights);
      const values found = values_of(at.arrays[1]);
      // In each step a term meets at most 16 roundings, and the weights' sizes add up to less than 1.6.
      const value bound = 2 * 16 * 1.6 * 1.6 * (job.type == f32 ? 0x1p-24 : 0x1p-53);
      for (std::size_t index = 0; index < wanted.size(); ++index) {
        if (std::abs(found[index] - wanted[index]) <= bound) continue;
        return message("out[", index, "] is ", found[index], " but should be ", wanted[index]);
      }
      return {};
    }};
    run(compared);
  }
}

LANEWISE_RUN_ON(stencil_answers, targets_of({"stencil"}));

class stencil_errors : public suite {};

TEST_P(stencil_errors, name_what_is_wrong_and_write_nothing) {
  std::vector<float> before(256, 1);
  before[4] = 2;
  buffer<float> memory = to_device(ctx(), before);
  const auto at = [&](int first, const shape& extents, dtype type = f32, const shape& strides = {}) {
    return any_view(memory.data() + first, type, extents, strides);
  };
  const auto call = [&](const any_view& in, const any_view& out, const std::vector<double>& weights = {1, 1},
                        const stencil_options& options = {}) {
    return [=, this] { stencil(ctx(), in, out, weights, options); };
  };
  const any_view in = at(0, {3, 3});
  const any_view out = at(128, {3, 3});
  expect_refusal<type_error>({"stencil: in is f32 and out is f64"}, call(in, at(128, {3, 3}, f64)));
  for (const dtype type : {i32, f16}) {
    expect_refusal<type_error>({"both must be f32"}, call(at(0, {3, 3}, type), at(128, {3, 3}, type)));
  }
  expect_refusal<value_error>({"shape (9)", "two or three axes"}, call(at(0, {9}), at(128, {9})));
  expect_refusal<value_error>({"two or three axes"}, call(at(0, {3, 3, 3, 3}), at(128, {3, 3, 3, 3})));
  expect_refusal<value_error>({"out has shape (3, 4) and in has shape (3, 3)"}, call(in, at(128, {3, 4})));
  expect_refusal<value_error>({"overlap in part"}, call(in, at(1, {3, 3})));
  expect_refusal<value_error>({"overlap in part"}, call(in, at(0, {3, 3}, f32, {1, 3})));
  expect_refusal<value_error>({"share addresses"}, call(in, at(128, {3, 3}, f32, {0, 1})));
  expect_refusal<value_error>({"number of weights is 1; give 2 to 5"}, call(in, out, {1}));
  expect_refusal<value_error>({"number of weights is 6"}, call(in, out, {1, 1, 1, 1, 1, 1}));
  expect_refusal<value_error>({"weights[1] is nan"}, call(in, out, {1, std::nan("")}));
  expect_refusal<value_error>({"weights[0] is 1e+39", "finite in f32"}, call(in, out, {1e39, 1}));
  expect_refusal<value_error>({"steps is -1"}, call(in, out, {1, 1}, {.steps = -1}));
  const view<std::byte> inside_out(static_cast<std::byte*>(out.data()), 4);
  expect_refusal<value_error>({"workspace and out overlap"}, call(in, out, {1, 1}, {.workspace = inside_out}));
  const any_view none(nullptr, f32, shape{0, 5});
  stencil(ctx(), none, none, {1, 1});
  EXPECT_TRUE(to_host(ctx(), memory) == before);
}

LANEWISE_RUN_ON(stencil_errors, device_targets());

TEST(stencil_checker, sees_a_last_bit_a_changed_edge_a_wrong_zero_and_a_nan) {
  const std::vector<float> in{0, 1, 0, 1, 1, 1, 0, 1, 0};
  const auto fault = [&](int index, float item) {
    std::vector<float> out = in;
    out[4] = 6;
    out[index] = item;
    return workloads::check_stencil(view<const float, 2>(in.data(), {3, 3}), view<float, 2>(out.data(), {3, 3}), {2, 1},
                                    {})
        .fault;
  };
  EXPECT_EQ(fault(4, 6), "");
  EXPECT_NE(fault(4, std::nextafter(6.0F, 7.0F)), "");
  EXPECT_NE(fault(4, std::nanf("")), "");
  EXPECT_EQ(fault(7, 2), "out[line 2, item 1] is 2 but should be 1");
  EXPECT_EQ(fault(8, -0.0F), "out[8] is 0, with the wrong sign");
}

class huge_stencils : public suite {};

// Every cell is 1 in an input of one row, so the output and scratch are all that is large.
TEST_P(huge_stencils, reach_cells_past_2_to_the_32) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  for (const shape& extents : {shape{65'600, 65'540}, {1030, 2050, 2052}}) {
    const std::int64_t cells = any_view(nullptr, f32, extents).size();
    const std::uint64_t grids = ctx().device().memory_bytes / (cells * sizeof(float) * 9 / 8);
    if (grids == 0) GTEST_SKIP() << "it needs 20 GB";
    const int steps = grids > 1 && on_gpu() ? 5 : 1;
    attempt(message(extents.size(), " dimensions, ", steps, " steps"), [&] {
      buffer<float> row = to_device(ctx(), std::vector<float>(extents.back(), 1));
      buffer<float> out(ctx(), cells);
      shape strides(extents.size(), 0);
      strides.back() = 1;
      stencil(ctx(), {row.data(), f32, extents, strides}, {out.data(), f32, extents}, {0.5, 0.25},
              {.steps = steps, .variant = variant()});

      // A small grid has the same last corner. The other edges reach only the cells that are left out.
      constexpr int side = 16;
      const shape small(extents.size(), side);
      std::vector<float> corner(any_view(nullptr, f32, small).size(), 1);
      stencil(context::cpu(), {corner.data(), f32, small}, {corner.data(), f32, small}, {0.5, 0.25},
              {.steps = steps, .variant = "reference"});
      std::string fault;
      for (int back = 0; back < side / 2; ++back) {
        const std::int64_t rows_back = extents.size() == 3 ? back * (extents[1] + 1) : back;
        const std::int64_t small_rows_back = extents.size() == 3 ? back * (side + 1) : back;
        const auto end = corner.end() - small_rows_back * side;
        const std::span<float> found = std::span(out).first(cells - rows_back * extents.back()).last(side / 2);
        fault += first_difference("the last corner", to_host(ctx(), found), values(end - side / 2, end));
      }
      return fault;
    });
    ctx().release_scratch();
  }
}

LANEWISE_RUN_ON(huge_stencils, those(at_full_speed(targets_of({"stencil"})),
                                     [](const target& subject) { return subject.variant != "reference"; }));

}  // namespace
}  // namespace lanewise::tests
