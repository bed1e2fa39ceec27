// The matrix-vector product on every variant: known answers, every path of the tuned kernels, and refusals.
#include <lanewise/matvec.hpp>

#include <cmath>

#include "conformance/matmul_suite.hpp"
#include "conformance/matvec_cases.hpp"
#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "workloads/check_matvec.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

matmul_case product(dtype type, std::int64_t m, std::int64_t k, bool transposed = false) {
  return {type, m, 1, k, false, {.transpose_a = transposed}};
}

class matvec_results : public matmul_suite {
 protected:
  /// Half have whole numbers, whose sums must be exact.
  trial varied(matmul_case job) {
    job.to_f32 = !one_in(3);
    return matvec_trial(one_in(2) ? of_signs(job) : job);
  }
};

TEST_P(matvec_results, known_answers) {
  for (const dtype type : matmul_types) {
    matmul_case job{type, 2, 1, 3, false, {}, listed({1, 2, 3, 4, 5, 6}), listed({1, 10, -2})};
    insist(matvec_trial(job).expecting(2, {15, 42}));
    job.options = {.alpha = 2, .beta = -1, .transpose_a = true};
    job.c = listed({100, 200});
    insist(matvec_trial(job).expecting(3, {-58, -140}));
  }
  EXPECT_GE(cases_run(), 4);
}

// In 16 bits, a sum of ones stops at 256 or 2048.
TEST_P(matvec_results, sums_of_16_bit_floats_are_made_in_f32) {
  for (const dtype type : {f16, bf16}) {
    matmul_case job{type, 2, 1, 4097, true, {}, listed({1}), listed({1})};
    insist(matvec_trial(job).expecting(2, {4097, 4097}));
    job.to_f32 = false;
    job.options.transpose_a = true;
    insist(matvec_trial(job).expecting(2, {4096, 4096}));
  }
}

TEST_P(matvec_results, empty_arrays_and_what_is_scaled_by_zero) {
  const filler spoilt = listed({nan, infinity});
  for (const dtype type : {f32, bf16}) {
    insist(matvec_trial(product(type, 0, 3)));
    insist(matvec_trial({type, 1, 1, 0, false, {.alpha = HUGE_VAL}}).expecting(2, {0}));
    insist(matvec_trial({type, 5, 1, 0, false, {.beta = -3}}));
    insist(matvec_trial({.type = type, .m = 9, .n = 1, .k = 8, .options = {.alpha = 1.5}, .c = spoilt}));
    insist(matvec_trial({type, 9, 1, 8, false, {.alpha = 0, .beta = 0.5}, spoilt, spoilt}));
  }
}

TEST_P(matvec_results, infinities_and_nan_reach_only_their_rows) {
  for (const dtype type : matmul_types) {
    for (const std::int64_t side : {13, 40}) {
      for (const bool transposed : {false, true}) {
        matmul_case job = product(type, side, side, transposed);
        job.a = planted(planted(job.a, {side - 1, 4 * side, side * side - 1}, infinity), {7 * side + 3}, nan);
        insist(matvec_trial(job));
        job = product(type, side, side, transposed);
        job.b = planted(job.b, {side - 1}, -infinity);
        insist(matvec_trial(job));
      }
    }
  }
}

TEST_P(matvec_results, sides_around_each_power_of_two) {
  for (const bool transposed : {false, true}) {
    for (const std::int64_t side : small_sizes()) {
      for (const std::int64_t other : {1, 3, 8, 37, 264}) {
        if (side * other > 4'000'000) continue;
        run(varied(product(pick(matmul_types), side, other, transposed)));
        run(varied(product(pick(matmul_types), other, side, transposed)));
      }
    }
  }
}

TEST_P(matvec_results, random_calls) {
  const std::pair<shape, shape> batches[] = {{{3}, {3}},   {{3}, {}},        {{}, {3}},           {{70}, {70}},
                                             {{1}, {130}}, {{2, 1}, {1, 3}}, {{2, 1, 2}, {3, 1}}, {{0}, {4, 1}}};
  for (int round = 0; round < (GetParam().teaches() ? 150 : 600); ++round) {
    const bool batched = one_in(2);
    const auto extent = [&](std::int64_t limit) {
      return one_in(2) ? 8 + 8 * roll_size(limit / 8) : 1 + roll_size(limit);
    };
    const std::int64_t limit = batched ? 30'000 : 400'000;
    const std::int64_t one = extent(limit / 8);
    const std::int64_t other = extent(limit / one + 8);
    matmul_case job = one_in(2) ? product(pick(matmul_types), one, other) : product(pick(matmul_types), other, one);
    job.options = {pick({1.0, -0.3}), pick({0.0, 0.0, 1.0, -0.7}), one_in(2)};
    if (batched) std::tie(job.a_batches, job.b_batches) = pick(batches);
    if (one_in(2)) job.a_place = pick_placement(input_orders);
    if (one_in(2)) job.b_place = pick_placement(input_orders);
    job.c_place = pick_placement(output_orders);
    run(varied(job));
  }
}

// Aligned, these take the kernels that load packs, and otherwise those that load items.
TEST_P(matvec_results, the_bits_do_not_depend_on_alignment) {
  const std::pair<std::int64_t, std::int64_t> shapes[] = {{8, 8}, {24, 136}, {8, 4104}, {264, 40}, {1032, 3000}};
  for (const dtype type : matmul_types) {
    for (const auto& [m, k] : shapes) {
      if (simulated() && m * k > (type == f64 || type == f16 || GetParam().teaches() ? 4000 : 40'000)) continue;
      for (const bool transposed : {false, true}) {
        matmul_case job = product(type, m, k, transposed);
        job.to_f32 = true;
        attempt(matvec_trial(job).describe(), [&]() -> std::string {
          staged aligned(matvec_trial(job), ctx(), variant());
          if (std::string fault = aligned.run(1); !fault.empty()) return fault;
          job.a_place = at_offset(1);
          staged moved(matvec_trial(job), ctx(), variant());
          moved.load(1);
          moved.call();
          return moved.output_bytes() == aligned.output_bytes() ? "" : "other bits in " + moved.job.describe();
        });
      }
    }
  }
}

LANEWISE_RUN_ON(matvec_results, targets_of({"matvec"}));

class large_matvec : public matvec_results {};

TEST_P(large_matvec, square_tall_wide_and_past_the_grid_limit) {
  const std::pair<std::int64_t, std::int64_t> shapes[] = {{2'100'000, 2}, {2, 2'100'000}, {2048, 2056}, {2047, 2049},
                                                          {64, 70'000},   {33, 100'003},  {70'000, 64}};
  for (const auto& [m, k] : shapes) {
    for (const bool transposed : {false, true}) {
      const dtype only = pick(matmul_types);
      for (const dtype type : matmul_types) {
        if (on_gpu() || type == only) insist(varied(product(type, m, k, transposed)));
      }
    }
  }
  insist(varied({.type = f32, .m = 2, .n = 1, .k = 3, .a_batches = {2'100'000}, .b_batches = {2'100'000}}));
}

// A stride of 0 makes a vast matrix of a few items, so only y, or x, is past 2^32 items.
TEST_P(large_matvec, sides_past_32_bits) {
  if (!chosen_settings().huge || variant() != "tuned") GTEST_SKIP() << "it runs for tuned, with LANEWISE_TEST_HUGE=1";
  constexpr std::int64_t many = (std::int64_t{1} << 32) + 8;
  attempt("2^32 + 8 items of f16", [&]() -> std::string {
    const buffer<half> one = to_device(ctx(), std::vector{half(1)});
    const buffer<half> zero = to_device(ctx(), std::vector{half(0)});
    buffer<half> items(ctx(), many);
    const std::span<half> last = std::span(items).last(2);
    copy(ctx(), std::vector{half(7), half(7)}, last);
    matvec(ctx(), view<const half, 2>(zero.data(), {many, 1}, {0, 0}), one, items);
    const std::vector<half> written = to_host(ctx(), last);
    if (written[0] != 0 || written[1] != 0) return "the last rows were not written";
    copy(ctx(), std::vector{half(3), half(4)}, last);
    ctx().synchronize();
    buffer<float> sum(ctx(), 1);
    matvec(ctx(), view<const half, 2>(items.data(), {1, many}), items, sum);
    return to_host(ctx(), sum)[0] == 25 ? "" : message("the dot product is ", to_host(ctx(), sum)[0], ", not 25");
  });
}

LANEWISE_RUN_ON(large_matvec, at_full_speed(targets_of({"matvec"})));

class matvec_rung : public matvec_results {};

TEST_P(matvec_rung, takes_f32_and_f64_with_any_block_size) {
  for (const dtype type : {f32, f64}) {
    for (const int threads : {1, 33, 1024}) require(matvec_trial(product(type, 2 * threads + 1, 3)).with({threads}));
  }
  EXPECT_NE(reason_to_decline(matvec_trial(product(f16, 2, 3))).find("f32 and f64"), std::string::npos);
  EXPECT_NE(reason_to_decline(matvec_trial(product(f32, 2, 3)).with({1025})).find("1 to 1,024"), std::string::npos);
}

LANEWISE_RUN_ON(matvec_rung, teaching(targets_of({"matvec"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(matvec_rung);

TEST(matvec_errors, name_the_shapes_that_were_given) {
  std::vector<float> in(64);
  std::vector<float> out(64);
  const auto refused = [&](std::initializer_list<std::string_view> phrases, const shape& a, const shape& x,
                           const shape& y, const matvec_options& options = {}) {
    expect_refusal<value_error>(phrases, [&] {
      matvec(context::cpu(), {in.data(), f32, a}, {in.data(), f32, x}, {out.data(), f32, y}, options);
    });
  };
  refused({"matvec: a has shape (2, 6) and x has shape (5", "each column of a (6)"}, {2, 6}, {5}, {2});
  refused({"to be transposed", "each column of a (2)"}, {2, 6}, {6}, {2}, {.transpose_a = true});
  refused({"two axes or more"}, {6}, {6}, {});
  refused({"x from 1 to 7"}, {1, 1}, {}, {1});
  refused({"x from 1 to 7"}, {1, 1}, shape(8, 1), shape(8, 1));
  refused({"batches of 3 and 4"}, {3, 2, 6}, {4, 6}, {3, 2});
  refused({"y needs shape (3, 2); it has (2, 3)"}, {2, 6}, {3, 6}, {2, 3});
}

TEST(matvec_errors, refuse_other_types_and_overlap) {
  const context ctx = context::cpu();
  std::vector<float> items(4);
  std::vector<double> wide(2);
  const view<float, 2> a(items.data(), {2, 2});
  const view<float> x(items.data(), 2);
  expect_refusal<type_error>({"matvec: a is f32 and x is f64"}, [&] { matvec(ctx, a, wide, x); });
  expect_refusal<type_error>({"y is f64"}, [&] { matvec(ctx, a, x, wide); });
  expect_refusal<value_error>({"matvec", "overlap"}, [&] { matvec(ctx, a, x, x); });
}

TEST(matvec_checker, finds_a_wrong_item) {
  const std::vector<float> items{1, 2, 3, 4};
  const auto fault_in = [&](const std::vector<float>& y, bool transposed) {
    const view<const float, 2> a(items.data(), {2, 2});
    return workloads::check_matvec(a, view<const float>(items.data(), 2), {}, y, {.transpose_a = transposed}).fault;
  };
  EXPECT_EQ(fault_in({5, 11}, false), "");
  EXPECT_EQ(fault_in({7, 10}, true), "");
  EXPECT_NE(fault_in({5, 12}, false), "");
}

}  // namespace
}  // namespace lanewise::tests
