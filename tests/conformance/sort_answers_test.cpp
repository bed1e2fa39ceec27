// Sort on inputs whose answers are known without the reference or the checker.
#include "conformance/sort_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

/// Positions in a short list of keys: the groups that tie, in their sorted order.
using ties = std::vector<shape>;

class sort_answers : public sort_suite {
 protected:
  /// Sorts copies of the keys, and their positions. Each group of ties comes out for every copy in turn.
  void expect(sort_case job, const values& keys, const ties& groups) {
    job.fill = listed(keys);
    // Enough copies to pass a warp, a block, any tile and a million keys.
    for (const std::int64_t least : {1, 50, 2000, 20'000, 1'000'001}) {
      const std::int64_t copies = (least - 1) / std::ssize(keys) + 1;
      const auto answer = [=](bool positions) {
        return [=](const call_site& host) {
          return first_difference("the result", host.arrays[1], repeated(keys, groups, copies, positions));
        };
      };
      job.extents = {copies * std::ssize(keys)};
      for (const bool positions : {false, true}) {
        job.index_type = positions ? std::optional(pick(index_types)) : std::nullopt;
        trial known = trial_of(job);
        known.inspections.insert(known.inspections.begin(), answer(positions));
        run(known);
      }
    }
  }

 private:
  static values repeated(const values& keys, const ties& groups, std::int64_t copies, bool positions) {
    values answer;
    for (const shape& group : groups) {
      for (std::int64_t copy = 0; copy < copies; ++copy) {
        for (const std::int64_t place : group) answer.push_back(positions ? copy * keys.size() + place : keys[place]);
      }
    }
    return answer;
  }
};

TEST_P(sort_answers, nans_come_last_in_both_directions) {
  const values keys{-nan, 1, -infinity, nan, infinity, -1};
  for (const dtype type : {f32, f64}) {
    expect({type, {}}, keys, {{2}, {5}, {1}, {4}, {0, 3}});
    expect({.type = type, .extents = {}, .descending = true}, keys, {{4}, {1}, {5}, {2}, {0, 3}});
  }
}

TEST_P(sort_answers, zeros_tie_and_keep_their_signs) {
  const values keys{0.0, -0.0, 0.0, -1};
  for (const dtype type : {f32, f64}) {
    expect({type, {}}, keys, {{3}, {0, 1, 2}});
    expect({.type = type, .extents = {}, .descending = true}, keys, {{0, 1, 2}, {3}});
  }
  expect({f32, {}}, {0x1p-149, 0.0, -0x1p-149, -0.0}, {{2}, {1, 3}, {0}});  // Subnormals are not zeros.
}

TEST_P(sort_answers, the_ends_of_each_type_in_place) {
  for (const dtype type : all_dtypes) {
    const values keys{highest_of(type), 2, lowest_of(type), 1, highest_of(type)};
    const bool descending = one_in(2);
    expect({.type = type, .extents = {}, .descending = descending, .keys_in_place = true}, keys,
           descending ? ties{{0, 4}, {1}, {3}, {2}} : ties{{2}, {3}, {1}, {0, 4}});
  }
}

TEST_P(sort_answers, bit_ranges) {
  const values keys{13, 2, 7, 4, 9, 6, 0, 15};
  sort_case job{.type = u32, .extents = {}, .start_bit = 1, .end_bit = 3, .in = at_offset(3), .out_offset = 5};
  expect(job, keys, {{4, 6}, {1}, {0, 3}, {2, 5, 7}});
  job.descending = true;
  expect(job, keys, {{2, 5, 7}, {0, 3}, {1}, {4, 6}});
  // The top bit is a sign only in a signed key, and no other bit is.
  expect({.type = u64, .extents = {}, .start_bit = 63}, {0x1p63, 5, 0x1p64L - 1, 0}, {{1, 3}, {0, 2}});
  expect({.type = i64, .extents = {}, .start_bit = 63}, {5, -1, 0, -7}, {{1, 3}, {0, 2}});
  expect({.type = i16, .extents = {}, .end_bit = 8}, {-1, 256, 127, -256, 128}, {{1, 3}, {2}, {4}, {0}});
}

LANEWISE_RUN_ON(sort_answers, targets_of({"sort"}));

class shipped_sort_answers : public sort_suite {};

TEST_P(shipped_sort_answers, no_keys_at_null_addresses) {
  attempt("sorts of no keys", [&] {
    const any_view none(nullptr, f32, 0);
    sort(ctx(), none, none, {.variant = variant()});
    sort_pairs(ctx(), none, none, none, none, {.variant = variant()});
    argsort(ctx(), none, any_view(nullptr, i64, 0), {.variant = variant()});
    ctx().synchronize();
    return std::string();
  });
}

TEST_P(shipped_sort_answers, positions_count_along_an_axis_but_across_segments) {
  const sort_case matrix{.type = i32, .extents = {2, 3}, .fill = listed({5, 1, 3, 4, 2, 0}), .index_type = i64};
  const auto expect_positions = [&](std::optional<int> axis, const shape& segments, const values& positions) {
    sort_case job = matrix;
    job.axis = axis;
    job.segments = segments;
    run(trial_of(job).expecting(1, positions));
  };
  expect_positions({}, {}, {5, 1, 4, 2, 3, 0});
  expect_positions(1, {}, {1, 2, 0, 2, 1, 0});
  expect_positions(0, {}, {1, 0, 1, 0, 1, 0});
  expect_positions({}, {2, 0, 4}, {1, 0, 5, 4, 2, 3});
}

LANEWISE_RUN_ON(shipped_sort_answers, shipped(targets_of({"sort"})));

}  // namespace
}  // namespace lanewise::tests
