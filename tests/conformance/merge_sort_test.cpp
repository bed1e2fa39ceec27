// Merge sort: every type, both directions, values, strides, in place, and known answers.
#include <lanewise/merge_sort.hpp>

#include "conformance/merge_cases.hpp"
#include "conformance/sort_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class merge_sorts : public sort_suite {
 protected:
  merge_sort_case any_sort(dtype type, const shape& extents) {
    merge_sort_case job{.type = type,
                        .extents = extents,
                        .fill = any_keys(),
                        .value_type = one_in(2) ? std::optional(pick(value_types)) : std::nullopt,
                        .descending = one_in(3),
                        .in = pick_placement(input_orders),
                        .values_in = pick_placement(input_orders),
                        .out_offset = static_cast<int>(roll(16))};
    job.keys_in_place = job.in.layout == order::dense && one_in(3);
    job.values_in_place = job.value_type && job.values_in.layout == order::dense && one_in(2);
    return job;
  }
};

TEST_P(merge_sorts, every_type_at_small_sizes) {
  for (const std::int64_t size : small_sizes()) {
    for (const dtype type : all_dtypes) {
      if (!simulated() || one_in(3)) run(trial_of(any_sort(type, {size})));
    }
  }
}

TEST_P(merge_sorts, random_shapes) {
  for (int round = 0; round < 40; ++round) run(trial_of(any_sort(pick(all_dtypes), {roll_size(300), roll_size(300)})));
}

TEST_P(merge_sorts, zeros_tie_and_keep_their_signs_and_nans_come_last) {
  for (const dtype type : {f32, f64}) {
    merge_sort_case job{type, {8}, listed({-nan, 0.0, 1, -0.0, -infinity, 0.0, infinity, -1})};
    run(trial_of(job).expecting(1, {-infinity, -1, 0.0, -0.0, 0.0, 1, infinity, nan}));
    job.descending = true;
    run(trial_of(job).expecting(1, {infinity, 1, 0.0, -0.0, 0.0, -1, -infinity, nan}));
  }
}

LANEWISE_RUN_ON(merge_sorts, targets_of({"merge_sort"}));

class large_merge_sorts : public merge_sorts {};

TEST_P(large_merge_sorts, of_any_type) {
  for (const std::int64_t size : large_sizes()) run(trial_of(any_sort(pick(all_dtypes), {size})));
}

TEST_P(large_merge_sorts, need_one_copy_as_scratch) {
  constexpr std::int64_t size = 8'000'000;
  expect_scratch_within(size * 4 * 101 / 100, trial_of(merge_sort_case{u32, {size}}));
}

LANEWISE_RUN_ON(large_merge_sorts, at_full_speed(targets_of({"merge_sort"})));

class shipped_merge_sorts : public merge_sorts {};

// Each size takes another pass, and an odd number of them cannot start from the output and end there.
TEST_P(shipped_merge_sorts, pairs_in_place_with_any_number_of_passes) {
  for (std::int64_t size = 100; size < 200'000; size *= 2) {
    run(trial_of(merge_sort_case{.type = pick({u8, u32, f64}),
                                 .extents = {size},
                                 .fill = few(50),
                                 .value_type = pick(value_types),
                                 .keys_in_place = true,
                                 .values_in_place = true}));
  }
}

TEST_P(shipped_merge_sorts, no_keys_at_null_addresses) {
  attempt("merge sorts of no keys", [&] {
    const any_view none(nullptr, f32, 0);
    merge_sort(ctx(), none, none, {.variant = variant()});
    merge_sort_pairs(ctx(), none, none, none, none, {.variant = variant()});
    ctx().synchronize();
    return std::string();
  });
}

LANEWISE_RUN_ON(shipped_merge_sorts, shipped(targets_of({"merge_sort"})));

}  // namespace
}  // namespace lanewise::tests
