// The checkers of sort and of the stable partition must pass right answers, and fail once a fault is planted.
#include <gtest/gtest.h>

#include <bit>
#include <limits>

#include "runtime/types.hpp"
#include "workloads/check.hpp"
#include "workloads/generate.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

using enum dtype;

constexpr std::int64_t long_size = 3 * chunk + 5;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

void expect_right(const verdict& found) { EXPECT_TRUE(found.passed) << found.fault; }

void expect_wrong(const verdict& found, const std::string& words) {
  EXPECT_FALSE(found.passed) << words;
  EXPECT_NE(found.fault.find(words), std::string::npos) << found.fault << " lacks: " << words;
}

void swap_items(array& list, std::int64_t a, std::int64_t b) {
  const std::size_t width = size_of(list.type());
  std::ranges::swap_ranges(list.bytes().subspan(a * width, width), list.bytes().subspan(b * width, width));
}

/// The reference's answers to a sort of pairs and to an argsort.
struct answers {
  answers(array input, const sort_options& chosen)
      : options(chosen),
        keys(std::move(input)),
        values(generate(u32, keys.extents(), distribution::shuffled)),
        keys_out(serial_context(), keys.type(), keys.extents()),
        values_out(serial_context(), u32, keys.extents()),
        indices(serial_context(), i32, keys.extents()) {
    options.variant = "reference";
    sort_pairs(serial_context(), keys.view(), values.view(), keys_out.view(), values_out.view(), options);
    argsort(serial_context(), keys.view(), indices.view(), options);
  }

  verdict of_keys() const { return check_sort(keys.view(), {}, keys_out.view(), {}, options); }
  verdict of_pairs() const {
    return check_sort(keys.view(), values.view(), keys_out.view(), values_out.view(), options);
  }
  verdict of_indices() const { return check_argsort(keys.view(), indices.view(), options); }

  void swap(std::int64_t a, std::int64_t b) {
    for (array* list : {&keys_out, &values_out, &indices}) swap_items(*list, a, b);
  }

  void expect_all_right() const {
    for (const verdict& found : {of_keys(), of_pairs(), of_indices()}) expect_right(found);
  }

  sort_options options;
  array keys;
  array values;
  array keys_out;
  array values_out;
  array indices;
};

TEST(check_sort, passes_every_type_and_only_in_its_direction) {
  for (const dtype type : detail::all_dtypes) {
    for (const bool descending : {false, true}) {
      answers sorted(generate(type, {descending ? 1000 : long_size}, distribution::normal), {.descending = descending});
      sorted.expect_all_right();
      sorted.options.descending = !descending;
      expect_wrong(sorted.of_keys(), "follows");
      expect_wrong(sorted.of_indices(), "follows");
    }
  }
}

TEST(check_sort, catches_disorder_anywhere) {
  answers sorted(generate(u64, {long_size}), {});
  for (const std::int64_t place : {std::int64_t{1}, chunk - 1, chunk, chunk + 1, long_size - 1}) {
    sorted.swap(place - 1, place);
    expect_wrong(sorted.of_keys(), "keys_out[" + std::to_string(place) + "]");
    expect_wrong(sorted.of_indices(), "indices[" + std::to_string(place) + "]");
    sorted.swap(place - 1, place);
  }
}

TEST(check_sort, catches_lost_keys_values_and_indices) {
  answers sorted(generate(u32, {long_size}, distribution::shuffled), {});
  swap_items(sorted.values_out, 7, 8);
  expect_wrong(sorted.of_pairs(), "each value beside its key");
  sorted.keys_out.items<std::uint32_t>()[chunk] = chunk - 1;
  expect_wrong(sorted.of_keys(), "each key once");
  const std::span indices = sorted.indices.items<std::int32_t>();
  indices[chunk] = indices[chunk - 1];
  expect_wrong(sorted.of_indices(), "again");
  for (const std::int64_t outside : {std::int64_t{-1}, long_size}) {
    indices[5] = static_cast<std::int32_t>(outside);
    expect_wrong(sorted.of_indices(), "should be from 0 to");
  }
}

TEST(check_sort, catches_any_two_tied_pairs_that_change_places) {
  for (const distribution spread : {distribution::constant, distribution::few, distribution::zipf}) {
    for (const std::int64_t size : {std::int64_t{5000}, 17 * chunk}) {
      answers sorted(generate(i32, {size}, spread), {});
      sorted.expect_all_right();
      const std::span keys = sorted.keys_out.items<std::int32_t>();
      for (const std::int64_t from : {std::int64_t{0}, size / 2, size - size / 8}) {
        const std::int64_t place = std::adjacent_find(keys.begin() + from, keys.end()) - keys.begin();
        ASSERT_LT(place, size);
        sorted.swap(place, place + 1);
        expect_right(sorted.of_keys());
        expect_wrong(sorted.of_pairs(), "not stable: keys_out[" + std::to_string(place) + "]");
        expect_wrong(sorted.of_indices(), "not stable");
        sorted.swap(place, place + 1);
      }
    }
  }
}

TEST(check_sort, sees_ties_among_keys_alone_in_a_bit_range) {
  for (const int end_bit : {9, 32}) {
    answers sorted(generate(i32, {long_size}), {.start_bit = end_bit - 6, .end_bit = end_bit});
    sorted.expect_all_right();
    sorted.swap(long_size - 2, long_size - 1);
    expect_wrong(sorted.of_keys(), "not stable");
  }
  using bytes = std::vector<std::int8_t>;
  const bytes keys{0x40, -128, 0x10};
  expect_right(check_sort(keys, {}, bytes{-128, 0x10, 0x40}, {}, {.start_bit = 4}));
  expect_right(check_sort(keys, {}, bytes{-128, 0x10, 0x40}, {}, {.start_bit = 4, .end_bit = 7}));
  expect_right(check_sort(keys, {}, bytes{0x40, -128, 0x10}, {}, {.start_bit = 4, .end_bit = 5}));
  expect_wrong(check_sort(keys, {}, bytes{0x10, 0x40, -128}, {}, {.start_bit = 4}), "follows");
}

TEST(check_sort, knows_where_zeros_and_nans_go) {
  using floats = std::vector<float>;
  const auto other_nan = std::bit_cast<float>(0x7fc00001);
  const floats keys{-nan, 0.0F, infinity, nan, -0.0F, -1};
  const auto check = [&](const floats& out, bool descending) { return check_sort(keys, {}, out, {}, {descending}); };
  expect_right(check({-1, 0.0F, -0.0F, infinity, -nan, nan}, false));
  expect_right(check({infinity, 0.0F, -0.0F, -1, -nan, nan}, true));
  expect_wrong(check({-1, -0.0F, 0.0F, infinity, -nan, nan}, false), "not stable: keys_out[1]");
  expect_wrong(check({-1, 0.0F, -0.0F, infinity, nan, -nan}, false), "not stable: keys_out[4]");
  expect_wrong(check({-1, 0.0F, 0.0F, infinity, -nan, nan}, false), "each key once");
  expect_wrong(check({-1, 0.0F, -0.0F, infinity, -nan, other_nan}, false), "each key once");
  expect_wrong(check({-nan, -1, 0.0F, -0.0F, infinity, nan}, false), "keys_out[1]");
  expect_wrong(check({-nan, nan, infinity, 0.0F, -0.0F, -1}, true), "keys_out[2]");

  array many = generate(f32, {long_size}, distribution::normal);
  for (int place = 0; place < long_size; place += 2) many.items<float>()[place] = keys[place / 2 % keys.size()];
  answers sorted(std::move(many), {});
  sorted.expect_all_right();
  sorted.swap(long_size - 2, long_size - 1);
  expect_wrong(sorted.of_keys(), "not stable");
}

TEST(check_sort, keeps_segments_and_lines_apart) {
  const std::vector<std::int64_t> offsets{0, 0, 1, 40, 40, 17 * chunk, 17 * chunk + 9, 17 * chunk + 9};
  answers parts(generate(u16, {offsets.back()}), {.segments = offsets});
  parts.expect_all_right();
  for (const std::int64_t place : {std::int64_t{2}, 9 * chunk, offsets.back() - 2}) {
    parts.swap(place, place + 1);
    EXPECT_FALSE(parts.of_pairs().passed || parts.of_indices().passed) << place;
    parts.swap(place, place + 1);
  }

  answers whole(generate(u16, {100}), {});
  const std::vector<std::int64_t> halves{0, 50, 100};
  whole.options.segments = halves;
  expect_wrong(whole.of_keys(), "each key once");
  expect_wrong(whole.of_indices(), "should be from 0 to 49");

  for (const int axis : {0, -1}) {
    answers lines(generate(f64, {300, 200}), {.axis = axis});
    lines.expect_all_right();
    lines.swap(0, axis == 0 ? 200 : 1);
    expect_wrong(lines.of_keys(), "keys_out[line 0, item 1]");
    expect_wrong(lines.of_indices(), "indices[line 0, item 1]");
  }
  answers(generate(u8, {3, 0}), {.axis = 1}).expect_all_right();
}

TEST(check_partition, holds_only_a_stable_one_to_its_order) {
  const array keys = generate(u32, {long_size});
  array out(serial_context(), u32, {long_size});
  for (const std::int64_t count : {1, 100, 4096}) {
    std::vector<std::int64_t> offsets(count + 1);
    partition_options options{.partitions = count, .hash = true, .stable = true, .variant = "reference"};
    partition(serial_context(), keys.view(), out.view(), offsets, options);
    const auto check = [&] { return check_partition(keys.view(), {}, out.view(), {}, offsets, options); };
    expect_right(check());
    swap_items(out, long_size - 2, long_size - 1);
    expect_wrong(check(), "not stable: keys_out[" + std::to_string(long_size - 2) + "]");
    options.stable = false;
    expect_right(check());
  }
}

}  // namespace
}  // namespace lanewise::workloads
