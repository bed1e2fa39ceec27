// Add and multiply: sizes, types, alignment, strides, broadcasting, and answers that are known without the reference.
#include "conformance/map_cases.hpp"
#include "conformance/rung_suite.hpp"
#include "runtime/narrow.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;
using detail::every_dtype;

constexpr dtype one_of_each_width[] = {u8, f16, f32, u64};

class maps : public rung_suite {
 protected:
  void expect_answers(dtype type, bool multiplies, const values& a, const values& b, const values& expected) {
    for (const std::int64_t copies : {1, 400}) {
      values all;
      for (int copy = 0; copy < copies; ++copy) all.insert(all.end(), expected.begin(), expected.end());
      const trial job = trial_of(map_case{.type = type,
                                          .extents = {std::ssize(all)},
                                          .multiplies = multiplies,
                                          .a_fill = listed(a),
                                          .b_fill = listed(b)})
                            .expecting(2, all);
      attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(1); });
    }
  }
};

TEST_P(maps, every_size) {
  for (const shape& sizes : {small_sizes(), large_sizes()}) {
    for (const std::int64_t size : sizes) require(trial_of(map_case{pick(every_dtype), {size}, one_in(2)}));
  }
}

TEST_P(maps, every_type_apart_and_in_place) {
  for (const dtype type : every_dtype) {
    for (const int replaces : {-1, 0, 1}) {
      for (const bool multiplies : {false, true}) {
        require(trial_of(map_case{.type = type, .extents = {3, 367}, .multiplies = multiplies, .replaces = replaces}));
      }
    }
  }
}

TEST_P(maps, every_offset_of_each_array) {
  for (const dtype type : one_of_each_width) {
    for (int offset = 1; offset < 16; ++offset) {
      const placement moved = at_offset(offset);
      const shape extents{200 + roll(32)};
      require(trial_of(map_case{type, extents, true, moved}));
      require(trial_of(map_case{type, extents, true, {}, moved}));
      require(trial_of(map_case{type, extents, true, {}, {}, moved}));
      require(trial_of(map_case{type, {roll(40)}, true, moved, moved, moved}));
      require(trial_of(map_case{type,
                                {roll_size(on_gpu() ? 3'000'000 : 20'000)},
                                true,
                                moved,
                                at_offset(16 - offset),
                                at_offset(7 * offset)}));
    }
  }
}

TEST_P(maps, integers_wrap) {
  expect_answers(u8, false, {200, 255, 1}, {100, 255, 2}, {44, 254, 3});
  expect_answers(i8, true, {-128, 16, -3}, {-1, 16, 5}, {-128, 0, -15});
  expect_answers(u16, true, {65535, 256, 3}, {65535, 256, 4}, {1, 0, 12});
  expect_answers(i32, false, {0x1p31L - 1, -5, 0}, {1, 2, 0}, {-0x1p31L, -3, 0});
  expect_answers(u64, true, {0x1p32L + 1, 0x1p64L - 1, 7}, {0x1p32L + 1, 2, 6}, {0x1p33L + 1, 0x1p64L - 2, 42});
}

TEST_P(maps, floats_round_once_and_keep_their_special_values) {
  for (const dtype type : {f16, bf16, f32, f64}) {
    const value most = highest_of(type);
    expect_answers(type, false, {infinity, -0.0, -0.0, most, nan}, {-infinity, -0.0, 0.0, most, 1},
                   {nan, -0.0, 0.0, infinity, nan});
    expect_answers(type, true, {infinity, -1, most}, {0, 0, -2}, {nan, -0.0, -infinity});
  }
  // Ties go to the even neighbour, and subnormals are not flushed.
  expect_answers(f16, false, {2048, 2050, 65504, 65504, 0x1p-24L}, {1, 1, 15, 16, 0x1p-24L},
                 {2048, 2052, 65504, infinity, 0x1p-23L});
  expect_answers(f16, true, {0x1p-24L, 0x3p-24L, 45}, {0.5, 0.5, 47}, {0, 0x1p-23L, 2116});
  expect_answers(bf16, false, {256, 258, 256}, {1, 1, 1.0078125}, {256, 260, 258});
  expect_answers(bf16, true, {0x1p-100L, 0x3p-100L, 17}, {0x1p-33L, 0x1p-34L, 19}, {0x1p-133L, 0x1p-132L, 324});
  expect_answers(f32, true, {0x1p-100L, 1024.5, 4097}, {0x1p-49L, 1, 4097}, {0x1p-149L, 1024.5, 16785408});
}

LANEWISE_RUN_ON(maps, targets_of({"map"}));

class map_layouts : public suite {
 protected:
  /// Some axes have one item, and some of the first are left out.
  shape broadcast_from(shape extents) {
    for (std::int64_t& extent : extents) extent = one_in(3) ? 1 : extent;
    if (one_in(3)) extents.erase(extents.begin(), extents.begin() + roll(std::ssize(extents) + 1));
    return extents;
  }
};

TEST_P(map_layouts, a_row_and_a_column) {
  const trial job = trial_of(map_case{.type = i32,
                                      .extents = {2, 3},
                                      .a = {order::reversed},
                                      .a_extents = shape{3},
                                      .b_extents = shape{2, 1},
                                      .a_fill = listed({1, 2, 3}),
                                      .b_fill = listed({10, -1})});
  run(job.expecting(2, {30, 20, 10, -3, -2, -1}));
}

TEST_P(map_layouts, rows_of_every_short_length) {
  for (const dtype type : one_of_each_width) {
    for (std::int64_t length = 1; length <= 70; length += length < 18 ? 1 : 13) {
      for (const shape& of_b : {shape{}, shape{length}, shape{5, 1}, shape{3, 1, 1}, shape{3, 1, length}}) {
        run(trial_of(map_case{type,
                              {3, 5, length},
                              true,
                              pick_placement(std::array{order::padded}),
                              at_offset(length % 3),
                              at_offset(length % 5),
                              {},
                              of_b}));
      }
    }
  }
}

TEST_P(map_layouts, every_two_orders) {
  for (const order out : output_orders) {
    for (const order in : input_orders) {
      run(trial_of(map_case{pick(every_dtype), {37, 70}, false, {out}, {in}, {out}}));
      run(trial_of(map_case{.type = pick(every_dtype), .extents = {5, 3, 67}, .a = {in}, .b = {out}, .replaces = 1}));
    }
  }
}

TEST_P(map_layouts, long_thin_and_large) {
  const std::int64_t many = simulated() ? 2100 : 2'100'000;
  for (const shape& extents : {shape{many, 2}, shape{2, many}, shape{many / 1000, 2001}, shape{0, 5}, shape{}}) {
    for (const order layout : {order::transposed, order::padded, order::same_rows, order::same_items}) {
      run(trial_of(map_case{f32, extents, true, {}, {layout}, at_offset(3)}));
    }
    run(trial_of(map_case{f16, extents, true, {}, {}, {order::padded}}));
  }
}

TEST_P(map_layouts, random_cases) {
  for (int round = 0; round < 400; ++round) {
    shape extents(1 + roll(one_in(8) ? max_rank : 3));
    std::int64_t room = on_gpu() ? 1'000'000 : 6000;
    for (std::int64_t& extent : extents)
      room /= extent = 1 + roll_size(std::min<std::int64_t>(room, extents.size() > 3 ? 4 : 900));
    map_case job{pick(every_dtype),
                 extents,
                 one_in(2),
                 pick_placement(input_orders),
                 pick_placement(input_orders),
                 pick_placement(output_orders),
                 broadcast_from(extents),
                 broadcast_from(extents)};
    if (one_in(4)) job = {job.type, extents, job.multiplies, job.out, job.b, {}, {}, job.b_extents, 0};
    run(trial_of(job));
  }
}

LANEWISE_RUN_ON(map_layouts, shipped(targets_of({"map"})));

class map_rungs : public rung_suite {};

TEST_P(map_rungs, any_block_size_and_tile) {
  for (const int threads : {1, 3, 32, 1024}) {
    for (const int tile : takes_tile() ? std::vector{1, 2, 5, 4096} : std::vector{0}) {
      require(trial_of(map_case{pick(one_of_each_width), {1 + roll(3000)}}).with({threads, tile}));
    }
  }
}

TEST_P(map_rungs, take_only_dense_arrays_of_one_shape_and_order) {
  const placement transposed{order::transposed};
  require(trial_of(map_case{f32, {3, 4}, true, transposed, transposed, transposed}));
  expect_decline(trial_of(map_case{f32, {3, 4}, true, transposed}), "dense arrays");
  expect_decline(trial_of(map_case{f32, {3, 4}, true, {}, {}, {order::spaced}}), "dense arrays");
  expect_decline(trial_of(map_case{.type = f32, .extents = {3, 4}, .b_extents = shape{4}}), "of one shape");
  expect_decline(trial_of(map_case{f32, {3}}).with({1025}), "1 to 1,024");
}

LANEWISE_RUN_ON(map_rungs, teaching(targets_of({"map"})));

}  // namespace
}  // namespace lanewise::tests
