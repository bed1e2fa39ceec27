// Both transposes: item sizes, shapes, layouts, scratch, and the limits of the teaching rungs.
#include <lanewise/transpose.hpp>

#include "conformance/rung_suite.hpp"
#include "conformance/transpose_cases.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class transposes : public rung_suite {
 protected:
  bool in_place() const { return pattern() == "transpose_in_place"; }

  transpose_case of(int item_bytes, const shape& extents) {
    transpose_case job = with_item_bytes(item_bytes, extents, in_place());
    job.in.offset = one_in(2) ? 0 : static_cast<int>(roll(16));
    job.out.offset = one_in(2) ? 0 : static_cast<int>(roll(16));
    return job;
  }

  int any_item_bytes() { return one_in(3) ? 1 + static_cast<int>(roll(16)) : 1 << roll(5); }
};

TEST_P(transposes, every_item_size) {
  for (const shape& extents : {shape{67, 67}, shape{96, 64}, shape{45, 131}, shape{5, 5}, shape{272, 272}}) {
    for (int bytes = 1; bytes <= 16; ++bytes) run(trial_of(of(bytes, extents)));
  }
}

TEST_P(transposes, every_type) {
  for (const dtype type : {f16, bf16, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64}) {
    run(trial_of(transpose_case{type, {35, 35}, in_place()}));
  }
}

TEST_P(transposes, sides_around_each_tile) {
  const shape sides{0, 1, 2, 3, 15, 16, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257};
  for (const std::int64_t rows : sides) {
    run(trial_of(of(any_item_bytes(), {rows, rows})));
    for (const std::int64_t columns : sides) run(trial_of(of(any_item_bytes(), {rows, columns})));
  }
}

TEST_P(transposes, skinny_shapes) {
  for (const std::int64_t length : {1031, 4096, 20'011, 300'007}) {
    for (const std::int64_t width : {1, 2, 3, 4, 7, 16, 33}) {
      run(trial_of(of(any_item_bytes(), {length, width})));
      run(trial_of(of(any_item_bytes(), {width, length})));
    }
  }
}

TEST_P(transposes, batches) {
  for (const shape& extents :
       {shape{3, 40, 40}, shape{2, 3, 17, 50}, shape{0, 4, 4}, shape{500, 3, 3}, shape{900, 2, 5}, shape{2, 150, 111},
        shape{65'537, 2, 2}, shape{70, 90, 70}, shape{3, 700, 501}}) {
    for (const int bytes : {1, 4, 12}) run(trial_of(of(bytes, extents)));
  }
}

TEST_P(transposes, any_strides) {
  for (const order in : input_orders) {
    for (const order out : output_orders) {
      if (in_place() && in != out) continue;
      for (const shape& extents : {shape{70, 70}, shape{2, 3, 37, 37}, shape{300, 3}, shape{9, 200}}) {
        if (in_place() && extents.back() != extents[extents.size() - 2]) continue;
        transpose_case job = of(1 << roll(4), extents);
        job.in.layout = in;
        job.out.layout = out;
        run(trial_of(job));
      }
    }
  }
}

TEST_P(transposes, pixels_with_gaps_between_them) {
  run(trial_of(transpose_case{u8, {40, 40, 3}, in_place(), true, {order::padded}, {order::padded}}));
  run(trial_of(transpose_case{f32, {40, 40, 1}, in_place(), true, {order::padded}}));
}

TEST_P(transposes, every_offset) {
  for (int offset = 1; offset < 16; ++offset) {
    const std::int64_t side = pick({48, 144, 145});
    run(trial_of(transpose_case{
        pick({u8, u16, f32}), {side, side}, in_place(), false, at_offset(offset), at_offset(7 * offset % 16)}));
  }
}

TEST_P(transposes, random_shapes) {
  for (int round = 0; round < 150; ++round) {
    const std::int64_t rows = 2 + roll_size(simulated() ? 400 : 1500);
    const std::int64_t columns = one_in(4) ? rows : 2 + roll(simulated() ? 200 : 700);
    run(trial_of(of(any_item_bytes(), one_in(2) ? shape{rows, columns} : shape{columns, rows})));
  }
}

LANEWISE_RUN_ON(transposes, targets_of({"transpose", "transpose_in_place"}));

class large_transposes : public transposes {};

TEST_P(large_transposes, fill_the_device) {
  for (const shape& extents : {shape{2048, 2048}, shape{2047, 2047}, shape{1200, 2000}, shape{2003, 1201}}) {
    for (const int bytes : {1, 2, 3, 4, 8, 12, 16}) run(trial_of(of(bytes, extents)));
  }
}

// A large square whose rows are not aligned takes larger tiles in place.
TEST_P(large_transposes, unaligned_squares) {
  if (!on_gpu() || GetParam().teaches()) GTEST_SKIP() << "only the tuned kernels have such a path";
  for (const auto& [bytes, side] :
       {std::pair{1, 8501}, {2, 6001}, {3, 4901}, {4, 4301}, {8, 3001}, {12, 2501}, {15, 2201}, {16, 2101}}) {
    run(trial_of(of(bytes, {side, side})));
  }
}

// A grid's second and third dimensions end at 65,535 blocks.
TEST_P(large_transposes, two_million_rows_and_back) {
  constexpr std::int64_t rows = 2'100'000;
  attempt("2,100,000 x 2 with a[i][j] = 2i + j", [&]() -> std::string {
    std::vector<std::int32_t> counted(2 * rows);
    for (std::size_t index = 0; index < counted.size(); ++index) counted[index] = static_cast<std::int32_t>(index);
    buffer<std::int32_t> first = to_device(ctx(), counted);
    buffer<std::int32_t> second(ctx(), 2 * rows);
    buffer<std::int32_t>& turned = in_place() ? first : second;
    const view<std::int32_t, 2> tall(first.data(), {rows, 2});
    const view<std::int32_t, 2> wide(turned.data(), {2, rows});
    const transpose_options options{.variant = variant()};
    in_place() ? void(transpose_in_place(ctx(), tall, options)) : transpose(ctx(), tall, wide, options);
    const std::vector<std::int32_t> found = to_host(ctx(), turned);
    if (found[rows + 2'099'999] != 4'199'999 || found[2'099'999] != 4'199'998 || found[1] != 2) return "wrong items";
    if (!in_place()) copy(ctx(), second, first);  // So that the way back has something to mend.
    in_place() ? void(transpose_in_place(ctx(), wide, options)) : transpose(ctx(), wide, tall, options);
    return to_host(ctx(), first) == counted ? "" : "it did not come back";
  });
}

LANEWISE_RUN_ON(large_transposes, at_full_speed(targets_of({"transpose", "transpose_in_place"})));

class shipped_transposes : public transposes {};

// Each is past the least scratch, so it is cut into bands. They always run, since the simulator would leave most out.
TEST_P(shipped_transposes, rectangles_take_every_step) {
  for (const auto& [bytes, extents] : {std::pair{16, shape{160, 112}}, {16, {173, 101}}, {12, {3001, 8}}}) {
    for (const shape& sides : {extents, shape{extents[1], extents[0]}}) {
      const trial job = trial_of(of(bytes, sides));
      attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(1); });
    }
  }
}

TEST_P(shipped_transposes, scratch_is_under_five_percent) {
  const auto expect_small = [&](int bytes, const shape& extents) {
    const trial job = trial_of(of(bytes, extents));
    const std::size_t whole = job.size() * size_of(job.operands[0].type);
    const bool square = extents.back() == extents[extents.size() - 2];
    if (whole < 50'000'000) expect_scratch_within(square ? 0 : std::max<std::size_t>(whole / 20, 256 << 10), job);
  };
  for (const shape& extents : {shape{2'100'000, 2}, shape{2, 2'100'001}, shape{2000, 2000}, shape{2001, 2000},
                               shape{1200, 2000}, shape{300, 70, 90}, shape{4, 701, 900}, shape{500'000, 2, 3}}) {
    for (const int bytes : {1, 3, 4, 8}) expect_small(bytes, extents);
  }
  for (int round = 0; round < 50; ++round) expect_small(any_item_bytes(), {2 + roll(2000), 2 + roll(2000)});
}

LANEWISE_RUN_ON(shipped_transposes,
                those(targets_of({"transpose_in_place"}), [](const target& each) { return each.variant == "tuned"; }));

class transpose_rungs : public transposes {};

TEST_P(transpose_rungs, take_each_block_size_and_tile) {
  for (const int threads : {1, 33, 256, 1024}) {
    for (const int tile : {1, 2, 20, 32}) {
      const std::int64_t side = 2 * tile + 3;
      const shape extents{2, side, in_place() ? side : side + 5};
      require(trial_of(with_item_bytes(1 << roll(5), extents, in_place())).with({threads, takes_tile() ? tile : 0}));
    }
  }
}

TEST_P(transpose_rungs, say_what_they_take) {
  for (const int bytes : {3, 12}) expect_decline(trial_of(of(bytes, {5, 5})), "1, 2, 4, 8 or 16 bytes");
  if (in_place()) expect_decline(trial_of(of(4, {5, 6})), "square");
  const trial job = trial_of(of(4, {70, 70}));
  for (const int threads : {1025, INT32_MAX}) expect_decline(job.with({threads}), "block size of 1 to 1,024");
  if (!takes_tile()) return;
  expect_decline(job.with({0, 300}), "shared memory");
  expect_decline(job.with({0, INT32_MAX}), "tile of 1 to 4,096");
}

LANEWISE_RUN_ON(transpose_rungs, teaching(targets_of({"transpose", "transpose_in_place"})));

// A build with neither CUDA nor the simulator has no rungs.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(transpose_rungs);

}  // namespace
}  // namespace lanewise::tests
