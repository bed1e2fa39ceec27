// Sort across its arguments: sizes, types, bit ranges, layouts, axes and segments.
#include "conformance/sort_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

constexpr dtype key_widths[] = {u8, u16, u32, u64};

class sorts : public sort_suite {};

TEST_P(sorts, sizes_around_every_tile) {
  for (const std::int64_t size : small_sizes()) {
    check({u32, {size}});
    check({pick({u32, u64, f32}), {size}, any_keys(), pick({u32, u64})});
    check(in_any_form({pick(all_dtypes), {size}, any_keys()}));
  }
  // Tiles need not be powers of two.
  for (std::int64_t size = 1024; size <= 24 * 1024; size += 1024) {
    for (const int step : {0, 1}) check(in_any_form({pick({u32, u64}), {size + step}}));
  }
}

TEST_P(sorts, every_type_and_form) {
  for (const dtype type : all_dtypes) {
    for (const std::int64_t size : {1501, 40'001}) {
      const filler keys = with_specials(random_bits(), 10);
      for (const bool descending : {false, true}) {
        check({.type = type, .extents = {size}, .fill = keys, .descending = descending});
        check({.type = type, .extents = {size}, .fill = drawn(distribution::normal), .descending = descending});
      }
      for (const dtype value_type : value_types) check({type, {size}, keys, value_type, {}, one_in(2)});
      for (const dtype index_type : index_types) check({type, {size}, keys, {}, index_type, one_in(2)});
    }
  }
}

TEST_P(sorts, bit_ranges) {
  for (const dtype type : all_dtypes) {
    const int width = 8 * size_of(type);
    const auto check_bits = [&](int start_bit, int end_bit) {
      sort_case job = in_any_form({type, {pick({700, 5003, 33'001})}});
      job.start_bit = start_bit;
      job.end_bit = end_bit;
      check(job);
    };
    check_bits(0, width);
    if (is_float(type)) continue;
    check_bits(0, 1);
    check_bits(0, width - 1);
    check_bits(1, width);
    check_bits(width - 1, width);
    for (int bits = 7; bits < width; bits += bits % 8 == 1 ? 6 : 1) {  // Around each number of whole bytes.
      const auto start_bit = static_cast<int>(roll(width - bits + 1));
      check_bits(start_bit, start_bit + bits);
    }
  }
}

TEST_P(sorts, misaligned_arrays) {
  for (int offset = 1; offset < 16; ++offset) {
    for (const dtype type : key_widths) {
      for (const auto& [in, out] : {std::pair{offset, 0}, {0, offset}, {offset, static_cast<int>(roll(16))}}) {
        sort_case job = in_any_form({type, {pick({1, 7, 37, 1031, 20'011, 70'001})}});
        job.in = at_offset(in);
        job.out_offset = out;
        job.values_in = at_offset(static_cast<int>(roll(16)));
        job.values_out_offset = static_cast<int>(roll(16));
        check(job);
      }
    }
  }
}

// Which buffer a pass writes depends on how many passes follow it, and on whether the output is the input.
TEST_P(sorts, in_place_with_any_number_of_passes) {
  for (const dtype type : key_widths) {
    for (int bytes = 0; bytes <= size_of(type); ++bytes) {
      const filler keys = varying_in(bytes == 0 ? 0 : ~std::uint64_t{0} >> (64 - 8 * bytes));
      for (const bool keys_in_place : {false, true}) {
        sort_case job{
            .type = type, .extents = {pick({5, 20'011, 40'001})}, .fill = keys, .keys_in_place = keys_in_place};
        check(job);
        job.value_type = pick(value_types);
        for (const bool values_in_place : {false, true}) {
          job.values_in_place = values_in_place;
          check(job);
        }
      }
    }
  }
}

TEST_P(sorts, random_cases) {
  for (int round = 0; round < 300; ++round) {
    const std::int64_t rows = 1 + roll_size(300);
    sort_case job{pick(all_dtypes), {rows, roll_size(200'000 / rows)}, any_keys()};
    job.in = pick_placement(input_orders);
    job.values_in = pick_placement(input_orders);
    job.out_offset = static_cast<int>(roll(4));
    check(in_any_form(one_in(4) ? on_some_bits(job) : job));
  }
}

LANEWISE_RUN_ON(sorts, targets_of({"sort"}));

class shipped_sorts : public sort_suite {};

TEST_P(shipped_sorts, every_axis) {
  const shape shapes[] = {{0},       {5000},    {0, 5},    {5, 0},    {1, 1},      {1, 9000},   {3001, 2},
                          {300, 33}, {70, 257}, {9, 1025}, {3, 8193}, {2, 40'001}, {5, 31, 17}, {2, 3, 1, 4, 5}};
  for (const shape& extents : shapes) {
    const auto rank = static_cast<int>(extents.size());
    for (int axis = -rank; axis < rank; ++axis) {
      sort_case job{.type = pick(all_dtypes), .extents = extents, .fill = any_keys(), .axis = axis};
      check(in_any_form(job));
      job.in = pick_placement(input_orders);
      job.values_in = pick_placement(input_orders);
      check(in_any_form(one_in(3) ? on_some_bits(job) : job));
    }
  }
}

TEST_P(shipped_sorts, lines_around_every_tile) {
  for (const std::int64_t length : small_sizes()) {
    const std::int64_t lines = 2 + roll(1 + 20'000 / (length + 100));
    check(in_any_form({.type = pick(all_dtypes), .extents = {lines, length}, .fill = any_keys(), .axis = 1}));
  }
}

TEST_P(shipped_sorts, segments_of_every_length) {
  const auto check_lengths = [&](std::int64_t size, const shape& lengths) {
    sort_case job{.type = pick(all_dtypes), .extents = {size}, .fill = any_keys(), .segments = lengths};
    job.in = pick_placement(input_orders);
    job.out_offset = static_cast<int>(roll(4));
    check(in_any_form(one_in(4) ? on_some_bits(job) : job));
  };
  for (const std::int64_t length : small_sizes()) check_lengths(2 * length, {length, 0, length / 3});
  for (const std::int64_t length : {1, 2, 3, 32, 33}) check_lengths(3001, {length});
  for (const std::int64_t size : {0, 1, 500, 40'001}) {
    for (const shape& lengths : {shape{size}, {0, size}, {size, 0}, {0, 0, size, 0, 0}}) check_lengths(size, lengths);
  }
  for (int round = 0; round < 80; ++round) {
    shape lengths(1 + roll(8));
    for (std::int64_t& length : lengths) length = roll_size(60'000);
    lengths.push_back(100 + roll(1000));
    check_lengths(roll(120'000), lengths);
  }
}

LANEWISE_RUN_ON(shipped_sorts, shipped(targets_of({"sort"})));

class large_sorts : public sort_suite {};

TEST_P(large_sorts, large_sizes) {
  for (const std::int64_t size : large_sizes()) {
    check({u32, {size}});
    check(in_any_form({pick(all_dtypes), {size}, any_keys()}));
  }
  for (const dtype type : key_widths) {
    check({type, {5'000'011}, random_bits(), pick({u32, u64})});
    check(in_any_form(on_some_bits({type, {5'000'011}})));
  }
}

LANEWISE_RUN_ON(large_sorts, at_full_speed(targets_of({"sort"})));

class large_shipped_sorts : public sort_suite {};

TEST_P(large_shipped_sorts, many_lines_and_segments) {
  const shape shapes[] = {{2'100'000, 2}, {70'001, 50}, {2001, 2001}, {400, 9001}, {3, 1'500'001}};
  for (const shape& extents : shapes) {
    for (const int axis : {0, 1}) {
      check(in_any_form({.type = pick(all_dtypes), .extents = extents, .fill = any_keys(), .axis = axis}));
    }
  }
  const shape mixes[] = {{1, 0, 2},       {30, 200, 7},           {8191, 8192, 8193, 16'385},
                         {100'003, 0, 1}, {3, 4'000'001, 0, 900}, {0, 1, 17, 300, 5000, 70'001, 1'200'001}};
  for (const shape& lengths : mixes) {
    for (const dtype type : {u32, pick(all_dtypes)}) {
      check(in_any_form({.type = type, .extents = {4'200'001}, .fill = any_keys(), .segments = lengths}));
    }
  }
}

LANEWISE_RUN_ON(large_shipped_sorts, at_full_speed(shipped(targets_of({"sort"}))));

class sort_scratch : public sort_suite {};

TEST_P(sort_scratch, is_about_one_copy) {
  for (const std::int64_t size : {100'003, 1 << 26}) {
    const auto expect = [&](int bytes_per_key, const sort_case& job) {
      // On the CPU, each thread has buffers of its own.
      const std::size_t counters = (4 << 20) + (on_gpu() ? 0 : ctx().device().processors * std::size_t{5 << 19});
      expect_scratch_within(size * bytes_per_key * 21 / 20 + counters, trial_of(job));
    };
    for (const dtype type : {u8, i16, u32, f32, u64}) {
      const int width = size_of(type);
      expect(width, {type, {size}});
      expect(width, {.type = type, .extents = {size}, .keys_in_place = true});
      expect(width, {.type = type, .extents = {size}, .in = {order::reversed}});
      for (const dtype other : {u8, u64}) {
        expect(width + size_of(other), {.type = type, .extents = {size}, .value_type = other, .values_in_place = true});
      }
      for (const dtype index : {i32, i64}) {
        expect(2 * width + size_of(index), {.type = type, .extents = {size}, .index_type = index});
      }
    }
  }
}

LANEWISE_RUN_ON(sort_scratch, those(at_full_speed(targets_of({"sort"})),
                                    [](const target& subject) { return subject.variant == "tuned"; }));

}  // namespace
}  // namespace lanewise::tests
