// Merge: every type, both directions, values, strides, every way that two inputs can lie, and known answers.
#include <lanewise/merge.hpp>

#include "conformance/merge_cases.hpp"
#include "conformance/sort_suite.hpp"
#include "harness/refusal.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class merges : public sort_suite {
 protected:
  /// `size` keys, cut anywhere, in any form.
  merge_case any_merge(dtype type, std::int64_t size) {
    const std::int64_t a_size = pick({size / 2, roll(size + 1), roll_size(size + 1), size - roll_size(size + 1)});
    return {.type = type,
            .a_size = a_size,
            .b_size = size - a_size,
            .a = one_in(3) ? between(0, 20) : any_keys(),
            .value_type = one_in(2) ? std::optional(pick(value_types)) : std::nullopt,
            .descending = one_in(3),
            .a_place = pick_placement(output_orders),
            .b_place = pick_placement(output_orders),
            .out_offset = static_cast<int>(roll(16))};
  }
};

TEST_P(merges, every_type_at_small_sizes) {
  for (const std::int64_t size : small_sizes()) {
    for (const dtype type : all_dtypes) run(trial_of(any_merge(type, size)));
  }
}

TEST_P(merges, inputs_that_are_apart_nested_or_all_tied) {
  const std::pair<filler, filler> lies[] = {{between(0, 50), between(60, 100)},
                                            {between(0, 50), between(50, 100)},
                                            {between(0, 100), listed({50})},
                                            {listed({7}), listed({7})},
                                            {listed({0.0, 1}), listed({-0.0, 1})}};
  for (const std::int64_t size : {40, 5000, 70'001}) {
    for (const auto& [first, second] : lies) {
      for (const bool swapped : {false, true}) {
        merge_case job = any_merge(pick(all_dtypes), size);
        job.a = swapped ? second : first;
        job.b = swapped ? first : second;
        run(trial_of(job));
      }
    }
  }
}

TEST_P(merges, one_input_is_empty) {
  for (const std::int64_t size : {1, 9000}) {
    run(trial_of(merge_case{u32, size, 0}));
    run(trial_of(merge_case{f64, 0, size}));
    run(trial_of(merge_case{.type = u8, .a_size = size, .b_size = 0, .value_type = u32}));
    run(trial_of(merge_case{.type = u8, .a_size = 0, .b_size = size, .value_type = u32}));
  }
}

TEST_P(merges, zeros_tie_and_keep_their_signs_and_nans_come_last) {
  for (const dtype type : {f32, f64}) {
    merge_case job{type, 4, 4, listed({0.0, nan, -1, -0.0}), listed({-0.0, infinity, 0.0, -infinity})};
    run(trial_of(job).expecting(1, {-infinity, -1, 0.0, -0.0, -0.0, 0.0, infinity, nan}));
    job.descending = true;
    run(trial_of(job).expecting(1, {infinity, 0.0, -0.0, -0.0, 0.0, -1, -infinity, nan}));
  }
}

LANEWISE_RUN_ON(merges, targets_of({"merge"}));

class large_merges : public merges {};

TEST_P(large_merges, of_any_type) {
  for (const std::int64_t size : large_sizes()) run(trial_of(any_merge(pick(all_dtypes), size)));
}

LANEWISE_RUN_ON(large_merges, at_full_speed(targets_of({"merge"})));

class shipped_merges : public merges {};

// [1a, 2b, 2c] with [2x, 3y], each item many times over.
TEST_P(shipped_merges, ties_go_to_the_first_input) {
  for (const std::int64_t copies : copy_counts) {
    const auto each_repeated = [=](const values& items) {
      values repeated;
      for (const value item : items) repeated.insert(repeated.end(), copies, item);
      return repeated;
    };
    trial job = trial_of(merge_case{i32, 3 * copies, 2 * copies, listed({1, 2, 2}), listed({2, 3}), u8});
    job.operands[3].fill = listed(each_repeated({'a', 'b', 'c'}));
    job.operands[5].fill = listed(each_repeated({'x', 'y'}));
    run(job.expecting(4, each_repeated({'a', 'b', 'c', 'x', 'y'})));
  }
}

TEST_P(shipped_merges, every_offset) {
  for (int offset = 1; offset < 16; ++offset) {
    run(trial_of(merge_case{.type = pick({u8, u16, u32, u64}),
                            .a_size = 5000 + offset,
                            .b_size = 4000,
                            .a_place = at_offset(offset),
                            .b_place = at_offset(offset * 3 % 16),
                            .out_offset = offset * 7 % 16}));
  }
}

// The result is then of no use, but a caller who broke the precondition loses nothing else.
TEST_P(shipped_merges, unsorted_input_stays_within_the_arrays) {
  for (const std::int64_t size : {100, 20'000, 3'000'000}) {
    trial job = trial_of(merge_case{.type = u64, .a_size = size, .b_size = size / 2, .value_type = u16});
    job.operands[0].fill = job.operands[2].fill = random_bits();
    job.inspections.clear();
    run(job);
  }
}

TEST_P(shipped_merges, no_keys_at_null_addresses) {
  attempt("merges of no keys", [&] {
    const any_view none(nullptr, f32, 0);
    validate_sorted(ctx(), none);
    merge(ctx(), none, none, none, {.variant = variant()});
    merge_pairs(ctx(), none, none, none, none, none, none, {.variant = variant()});
    ctx().synchronize();
    return std::string();
  });
}

LANEWISE_RUN_ON(shipped_merges, shipped(targets_of({"merge"})));

class sortedness : public suite {};

TEST_P(sortedness, ties_zeros_and_nans_are_in_order) {
  const values rising{-infinity, -1, -1, 0.0, -0.0, 0.0, infinity, -nan, nan};
  const auto keys = to_device(ctx(), std::vector<double>(rising.begin(), rising.end()));
  EXPECT_NO_THROW(validate_sorted(ctx(), keys));
  expect_refusal<value_error>({"position 1 is -1, after -inf", "descending"},
                              [&] { validate_sorted(ctx(), keys, {.descending = true}); });
  const view<const double> backwards(keys.data() + 8, {9}, {-1});
  expect_refusal<value_error>({"position 2 is inf, after -nan"},
                              [&] { validate_sorted(ctx(), backwards, {.descending = true}); });
  EXPECT_NO_THROW(validate_sorted(ctx(), view<const double>(keys.data() + 6, {7}, {-1}), {.descending = true}));
}

TEST_P(sortedness, the_first_fault_is_named) {
  const int size = simulated() ? 70'000 : 3'000'000;
  for (const int place : {1, 65'535, 65'536, 65'537, size - 1}) {
    std::vector<std::int8_t> keys(size, -3);
    keys.back() = -9;
    keys[place] = -4;
    expect_refusal<value_error>({message("validate_sorted: the key at position ", place, " is -4, after -3")},
                                [&] { validate_sorted(ctx(), to_device(ctx(), keys)); });
  }
}

LANEWISE_RUN_ON(sortedness, device_targets());

}  // namespace
}  // namespace lanewise::tests
