// Reduce and scan with segments.
#include "conformance/segment_cases.hpp"
#include "harness/refusal.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

/// `items`, that many times over. Each copy of a position that is not -1 is `step` higher than the one before.
values copies_of(const values& items, std::int64_t copies, value step = 0) {
  values all;
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const value item : items) all.push_back(step == 0 || item < 0 ? item : item + copy * step);
  }
  return all;
}

class segments : public suite {
 protected:
  const std::vector<fold> every_fold = all_folds(GetParam().pattern);
  const bool reduces = GetParam().pattern == "reduce";

  /// Data on which a lost item, a lost carry or a wrong tie changes the answer.
  filler telling_fill(const fold& what) {
    if (what.sums_floats()) return one_in(3) ? mixed() : small_whole();
    if (what.operation == op::sum) return mixed();
    return pick({mixed(), drifting(true), drifting(false), few(3), with_specials(mixed(), 50)});
  }

  void run_on(const fold& what, std::int64_t size, const operand& offsets) {
    run(trial_of({what, {size}, {}, telling_fill(what)}, offsets));
  }

  /// A known answer, repeated past every tile and share. Folds of the other pattern are passed over.
  void expect_answer(const fold& what, const values& items, const shape& lengths, const values& answer) {
    if (reduces != (what.kind == fold_kind::reduce)) return;
    const bool positions = what.operation == op::argmin || what.operation == op::argmax;
    for (const std::int64_t copies : {1, 400, 11'001}) {
      const std::int64_t size = copies * std::ssize(items);
      run(trial_of({what, {size}, {}, listed(items)}, offsets_of(lengths, size))
              .expecting(1, copies_of(answer, copies, positions ? items.size() : 0)));
    }
  }
};

TEST_P(segments, known_answers) {
  using enum fold_kind;
  const values items{3, -1, 2, 7, 7, 4};
  const shape lengths{0, 3, 0, 0, 2, 1, 0};
  expect_answer({reduce, op::sum, i8, i64}, items, lengths, {0, 4, 0, 0, 14, 4, 0});
  expect_answer({reduce, op::min, i8, i8}, items, lengths, {127, -1, 127, 127, 7, 4, 127});
  expect_answer({reduce, op::argmax, i32, i64}, items, lengths, {-1, 0, -1, -1, 3, 5, -1});
  expect_answer({inclusive, op::sum, i16, i16}, items, lengths, {3, 2, 4, 7, 14, 4});
  expect_answer({exclusive, op::sum, i8, i64}, items, lengths, {0, 3, 2, 0, 7, 0});
  expect_answer({exclusive, op::max, i8, i8}, items, lengths, {-128, 3, 3, -128, 7, -128});
}

TEST_P(segments, nan_infinity_and_negative_zero_stay_in_their_segment) {
  using enum fold_kind;
  const values items{3, nan, 1, infinity, infinity, -0.0L, 5};
  const shape lengths{3, 2, 0, 1, 1};
  expect_answer({reduce, op::sum, f32, f32}, items, lengths, {nan, infinity, 0, 0, 5});
  expect_answer({reduce, op::max, f64, f64}, items, lengths, {nan, infinity, -infinity, -0.0L, 5});
  expect_answer({reduce, op::argmin, f32, i64}, items, lengths, {1, 3, -1, 5, 6});
  expect_answer({inclusive, op::sum, f32, f32}, items, lengths, {3, nan, nan, infinity, infinity, -0.0L, 5});
  expect_answer({exclusive, op::sum, f32, f64}, items, lengths, {0, 3, nan, 0, infinity, 0, 0});
  expect_answer({inclusive, op::min, f64, f64}, items, lengths, {3, nan, nan, infinity, infinity, -0.0L, 5});
}

TEST_P(segments, items_that_equal_the_empty_answer_still_count) {
  for (const fold& what : every_fold) {
    if (what.operation == op::sum) continue;
    const bool least = what.operation == op::min || what.operation == op::argmin;
    const value end = is_float(what.in) ? (least ? infinity : -infinity)
                      : least           ? highest_of(what.in)
                                        : lowest_of(what.in);
    run(trial_of({what, {5003}, {}, listed({end})}, offsets_of({1, 0, 70, 2500}, 5003)));
  }
}

TEST_P(segments, no_items) {
  for (const fold& what : every_fold) {
    run_on(what, 0, {"segments", i64, {pick({1, 2, 40, 3000})}, {}, listed({0})});
  }
}

TEST_P(segments, every_operation_and_type) {
  for (const fold& what : every_fold) {
    for (const std::int64_t size : {1, 700, 4099, 150'001}) run_on(what, size, skewed_offsets(1 + size / 9, size));
  }
}

TEST_P(segments, lengths_around_every_run_and_tile) {
  for (const std::int64_t unit : {3, 7, 15, 31, 48, 96, 224, 480, 992, 2048, 65'536}) {
    for (const std::int64_t length : {unit - 1, unit, unit + 1}) {
      const std::int64_t size = 2000 + 4 * length;
      for (int round = 0; round < 4; ++round) run_on(pick(every_fold), size, offsets_of({length}, size, round));
    }
  }
}

TEST_P(segments, tiny_empty_and_huge_segments) {
  for (const std::int64_t size : {33, 3001, 40'001, 1'000'003}) {
    for (int round = 0; round < 4; ++round) {
      for (const shape& lengths : {shape{1}, {1, 2, 0}, {size}, {1, size - 2, 1}, {0, 0, size, 0}}) {
        run_on(pick(every_fold), size, offsets_of(lengths, size));
      }
      run_on(pick(every_fold), size / 30, skewed_offsets(size, size / 30));
      // Every empty segment at one place: the start, the middle or the end.
      const std::int64_t place = pick({std::int64_t{0}, size / 2, size});
      const filler crowded = planted(planted(listed({static_cast<value>(place)}), {0}, 0), {size}, size);
      run_on(pick(every_fold), size, {"segments", i64, {size + 1}, {}, crowded});
    }
  }
}

TEST_P(segments, random_shapes_strides_and_offsets) {
  for (int round = 0; round < 200; ++round) {
    const fold what = pick(every_fold);
    const shape extents = one_in(3) ? shape{1 + roll(9), roll_size(5000)} : shape{roll_size(100'000)};
    const std::int64_t size = any_view(nullptr, u8, extents).size();
    fold_case job{what, extents, {}, telling_fill(what), pick_placement(input_orders), at_offset(roll(16))};
    job.in_place = !reduces && size_of(what.in) == size_of(what.out) && one_in(2);
    if (job.in_place) job.in = job.out;
    run(trial_of(job, skewed_offsets(1 + roll_size(30'000), size)));
  }
}

LANEWISE_RUN_ON(segments, shipped(targets_of({"reduce", "scan"})));

class bad_segments : public segments {};

// Their results mean nothing, but a mistake of the caller's should not cost more than that.
TEST_P(bad_segments, reach_nothing_outside_the_arrays) {
  for (const filler& offsets : {mixed(), between(0, 200'003), between(-9, 9), rising(-1000, 400'000), rising(7, 99)}) {
    trial job = trial_of({pick(every_fold), {200'003}}, {"segments", i64, {20'001}, {}, offsets});
    job.inspections.clear();
    run(job);
  }
}

// Shares may then overlap, which the simulator rightly calls a race.
LANEWISE_RUN_ON(bad_segments, at_full_speed(shipped(targets_of({"reduce", "scan"}))));

class large_segments : public segments {};

// Each warp of a full GPU walks several tiles.
TEST_P(large_segments, of_every_mean_length) {
  constexpr std::int64_t size = 12'000'017;
  for (const std::int64_t count : {3, 5000, 750'000, 6'000'000}) {
    run_on({every_fold[0].kind, op::sum, f32, f32}, size, skewed_offsets(count, size));
    run_on(pick(every_fold), size, skewed_offsets(count, size));
  }
}

LANEWISE_RUN_ON(large_segments, those(at_full_speed(targets_of({"reduce", "scan"})),
                                      [](const target& subject) { return subject.variant == "tuned"; }));

class segment_errors : public suite {};

TEST_P(segment_errors, name_what_is_wrong) {
  const auto in = to_device(ctx(), std::vector<std::int64_t>{1, 2, 3});
  auto offsets = to_device(ctx(), std::vector<std::int64_t>{0, 1, 3});
  auto room = to_device(ctx(), std::vector<std::int64_t>(6, 9));
  const auto out = [&](std::int64_t size, std::int64_t stride = 1) {
    return any_view(room.data(), i64, shape{size}, shape{stride});
  };
  const view<std::byte> on_offsets(reinterpret_cast<std::byte*>(offsets.data()), 24);
  const auto refused = [&](std::string_view phrase, const any_view& totals, const any_view& sums,
                           const any_const_view& given, std::optional<int> axis = {}, view<std::byte> workspace = {}) {
    expect_refusal<value_error>({"reduce: ", phrase}, [&] {
      reduce(ctx(), in, totals, {.axis = axis, .workspace = workspace, .segments = given});
    });
    expect_refusal<value_error>({"exclusive_scan: ", phrase}, [&] {
      exclusive_scan(ctx(), in, sums, {.axis = axis, .workspace = workspace, .segments = given});
    });
  };
  refused("both axis and segments", out(2), out(3), offsets, 0);
  refused("one offset, for 3 items", out(0), out(3), {offsets.data(), i64, 1});
  refused("out has 1 items", out(1), out(1), offsets);
  refused("must be dense", out(2, 2), out(3, 2), offsets);
  refused("segments and out overlap", {offsets.data(), i64, 2}, offsets, offsets);
  refused("workspace and segments overlap", out(2), out(3), offsets, {}, on_offsets);
  expect_refusal<type_error>({"segments is i32", "i64 or u64"},
                             [&] { reduce(ctx(), in, out(2), {.segments = {offsets.data(), i32, 3}}); });
  expect_refusal<value_error>({"segments is given", "use reduce"},
                              [&] { reduce_to_host(ctx(), in, {.segments = offsets}); });
  EXPECT_EQ(to_host(ctx(), room), std::vector<std::int64_t>(6, 9)) << "a refused call wrote something";
}

LANEWISE_RUN_ON(segment_errors, device_targets());

class segment_rungs : public segments {};

TEST_P(segment_rungs, decline_and_say_why) {
  const fold sum{every_fold[0].kind, op::sum, f32, f32};
  EXPECT_NE(reason_to_decline(trial_of({sum, {8}}, offsets_of({4}, 8))).find("no segments"), std::string::npos);
}

LANEWISE_RUN_ON(segment_rungs, only_on(device_kind::sim, teaching(targets_of({"reduce", "scan"}))));

}  // namespace
}  // namespace lanewise::tests
