// Matrix multiply on every variant: known answers, and every option at small sizes.
#include <cmath>
#include <numeric>

#include "conformance/matmul_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

values counting(int count) {
  values items(count);
  std::iota(items.begin(), items.end(), 1);
  return items;
}

class matmul_results : public matmul_suite {};

TEST_P(matmul_results, a_worked_example_gives_754) {
  if (lacks_instructions(ctx(), variant())) GTEST_SKIP() << "it needs a Hopper GPU, and a build for sm_90";
  for (const dtype type : matmul_types) {
    const matmul_case job{type, 2, 4, 6, true, {}, listed(counting(12)), listed(counting(24))};
    insist(trial_of(job).expecting(2, {301, 322, 343, 364, 697, 754, 811, 868}));
  }
  EXPECT_GT(cases_run(), 0);
}

TEST_P(matmul_results, a_vector_is_a_row_on_the_left_and_a_column_on_the_right) {
  const auto with_shapes = [&](const shape& a, const shape& b, const shape& c, const values& expected) {
    trial job = trial_of(matmul_case{f32, 1, 1, 1, false, {}, listed(counting(12)), listed(counting(12))});
    job.operands[0].extents = a;
    job.operands[1].extents = b;
    job.operands[2].extents = c;
    insist(job.expecting(2, expected));
  };
  with_shapes({3}, {3}, {}, {14});
  with_shapes({2, 3}, {3}, {2}, {14, 32});
  with_shapes({3}, {3, 2}, {2}, {22, 28});
  with_shapes({2, 2, 3}, {3}, {2, 2}, {14, 32, 50, 68});
  with_shapes({2}, {2, 2, 3}, {2, 3}, {9, 12, 15, 27, 30, 33});
}

// TF32 would make it 1024 or 1025.
TEST_P(matmul_results, f32_keeps_every_bit_unless_told_otherwise) {
  for (const std::int64_t side : {3, 33, 800}) {
    const filler identity = computed("identity", [=](std::int64_t index, auto) { return index % (side + 1) == 0; });
    const matmul_case job{f32, side, side, side, false, {}, listed({1024.5}), identity};
    if (affordable(job)) insist(trial_of(job).expecting(2, values(side * side, 1024.5)));
  }
}

// In 16 bits, a sum of ones stops at 256 or 2048.
TEST_P(matmul_results, sums_of_16_bit_floats_are_made_in_f32) {
  const std::int64_t k = simulated() ? 320 : 4096;
  for (const dtype type : {f16, bf16}) {
    insist(trial_of(matmul_case{type, 2, 3, k, false, {}, listed({1}), listed({1})}).expecting(2, values(6, k)));
  }
}

TEST_P(matmul_results, odd_shapes_in_every_layout) {
  for (const dtype type : matmul_types) {
    for (int layout = 0; layout < 4; ++layout) {
      if (!simulated() || layout == 0 || one_in(2)) insist(in_layout({type, 19, 21, 75, layout % 3 == 1}, layout));
    }
  }
}

TEST_P(matmul_results, sides_around_each_tile) {
  for (const dtype type : matmul_types) {
    for (const std::int64_t side :
         {1, 2, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513}) {
      for (const matmul_case& job :
           {matmul_case{type, side, 10, 12}, {type, 10, side, 12}, {type, 12, 10, side}, {type, side, side, side}}) {
        offer(in_layout(one_in(2) ? of_signs(job) : job, roll(4)));
      }
    }
  }
}

TEST_P(matmul_results, empty_arrays_and_empty_sums) {
  for (const dtype type : {f32, bf16}) {
    insist(matmul_case{type, 0, 5, 3});
    insist(matmul_case{type, 5, 0, 3});
    insist(matmul_case{.type = type, .m = 2, .n = 5, .k = 3, .a_batches = {0}, .b_batches = {4, 1}});
    const matmul_case no_terms{.type = type, .m = 3, .n = 5, .k = 0, .options = {.alpha = -HUGE_VAL}};
    insist(trial_of(no_terms).expecting(2, values(15, 0)));
    insist(matmul_case{.type = type, .m = 3, .n = 5, .k = 0, .options = {.beta = -3}, .a_batches = {2}});
  }
}

TEST_P(matmul_results, what_is_scaled_by_zero_is_not_read) {
  const filler spoilt = listed({nan, infinity});
  for (const dtype type : matmul_types) {
    for (const std::int64_t side : {9, simulated() ? 24 : 264}) {
      insist(matmul_case{.type = type, .m = side, .n = side, .k = 8, .options = {.alpha = 1.5}, .c = spoilt});
      insist(matmul_case{type, side, side, 8, false, {.alpha = 0, .beta = 0.5}, spoilt, spoilt});
    }
  }
}

TEST_P(matmul_results, infinities_and_nan_reach_only_their_rows_and_columns) {
  for (const dtype type : matmul_types) {
    for (const std::int64_t side : {13, 137}) {
      matmul_case job{type, side, side + 2, side + 4};
      // The last of a row is next to the first of another, which a kernel may load and then multiply by zero.
      job.a = planted(planted(job.a, {job.k - 1, 4 * job.k}, infinity), {7 * job.k + 3}, nan);
      job.b = planted(planted(job.b, {job.k * job.n - 1, 2 * job.n}, -infinity), {5}, 0);
      insist(in_layout(job, roll(4)));
    }
  }
}

TEST_P(matmul_results, any_strides_and_offsets) {
  for (const dtype type : matmul_types) {
    for (const order layout : input_orders) {
      const placement place{layout, static_cast<int>(roll(16))};
      const std::int64_t side = simulated() ? 8 : pick({8, 72, 136});
      const matmul_case job{type, side + 8, side + 16, side + 24, one_in(2), {.beta = pick({0.0, 1.0})}};
      for (placement matmul_case::* which : {&matmul_case::a_place, &matmul_case::b_place, &matmul_case::c_place}) {
        if (which == &matmul_case::c_place && layout >= order::same_rows) continue;
        matmul_case placed = job;
        placed.*which = place;
        offer(placed);
      }
    }
  }
}

TEST_P(matmul_results, batches_broadcast) {
  const std::pair<shape, shape> batches[] = {{{3}, {3}},       {{3}, {}},        {{}, {3}},           {{1}, {2}},
                                             {{2, 3}, {2, 3}}, {{2, 1}, {1, 3}}, {{2, 1, 2}, {3, 1}}, {{2, 3}, {3}}};
  for (const dtype type : matmul_types) {
    for (const auto& [of_a, of_b] : batches) {
      matmul_case job{.type = type, .m = 5, .n = 6, .k = 7, .a_batches = of_a, .b_batches = of_b};
      if (type == f32 || type == bf16) simulated() && !one_in(4) ? offer(job) : insist(job);
      job.m = pick({1, 40});
      job.c_place = pick_placement(output_orders);
      offer(in_layout(job, roll(4)));
    }
  }
}

TEST_P(matmul_results, random_calls) {
  const std::int64_t limit = simulated() ? 70 : on_gpu() ? 400 : 130;
  for (int round = 0; round < (GetParam().teaches() ? 150 : 400); ++round) {
    const auto extent = [&] { return one_in(3) ? 8 + 8 * roll(limit / 8) : 1 + roll(one_in(3) ? 10 : limit); };
    matmul_case job{pick(matmul_types), extent(), extent(), extent(), one_in(2)};
    job.options.precision = job.type == f32 && one_in(2) ? pick(all_precisions) : precision::full;
    if (one_in(2)) job.options.alpha = pick({-1.0, 0.3, 4.0});
    if (one_in(2)) job.options.beta = pick({1.0, -0.7});
    if (one_in(4)) job.a_batches = {1 + roll(3)};
    if (one_in(2)) job.b_batches = job.a_batches;
    job.a_place = pick_placement(input_orders);
    job.b_place = pick_placement(input_orders);
    job.c_place = pick_placement(output_orders);
    if (one_in(4)) job.a = job.b = job.type == f16 ? of_sizes(-24, 3) : of_sizes(-30, 30);
    offer(in_layout(one_in(4) ? of_signs(job) : job, roll(4)));
  }
}

LANEWISE_RUN_ON(matmul_results, targets_of({"matmul"}));

}  // namespace
}  // namespace lanewise::tests
