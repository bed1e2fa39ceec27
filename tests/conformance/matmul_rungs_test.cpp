// The block sizes, tiles and limits of the teaching rungs of matrix multiply. Here a rung may not decline.
#include <numeric>

#include "conformance/matmul_cases.hpp"
#include "conformance/rung_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class matmul_rungs : public rung_suite {
 protected:
  bool takes(dtype type, precision kept) const {
    if (is({"mma"})) return type == f32 ? kept != precision::full && kept != precision::split : type != f64;
    return type == f32 || (type == f64 && !is({"register_tiles", "warp_tiles"}));
  }

  /// In f32, with the most precision that the rung takes.
  matmul_case product(std::int64_t m, std::int64_t n, std::int64_t k) const {
    return {f32, m, n, k, false, {.precision = is({"mma"}) ? precision::tf32 : precision::full}};
  }

  /// Unlike `require`, it is never left out.
  void demand(const trial& job) {
    attempt(job.describe(), [&] {
      const std::string reason = reason_to_decline(job);
      return reason.empty() ? staged(job, ctx(), variant()).run(roll(1000)) : reason;
    });
  }

  std::vector<rung_options> options_taken() const {
    if (is({"thread_per_row", "thread_per_column"})) return {{1}, {3}, {33}, {1024}};
    if (is({"tiled"})) return {{0, 2}, {0, 4}, {0, 8}, {0, 16}, {0, 32}};
    if (is({"thread_per_element", "device_tiles"})) return {{0, 1}, {0, 2}, {0, 5}, {0, 12}, {0, 32}};
    return {{}};
  }
};

TEST_P(matmul_rungs, the_worked_example_gives_754_in_f32_with_any_tile) {
  values counting(24);
  std::iota(counting.begin(), counting.end(), 1);
  matmul_case job = product(2, 4, 6);
  job.a = job.b = listed(counting);
  for (const rung_options& options : options_taken()) {
    demand(trial_of(job).with(options).expecting(2, {301, 322, 343, 364, 697, 754, 811, 868}));
  }
}

TEST_P(matmul_rungs, ragged_edges_with_each_block_size_and_tile) {
  for (const rung_options& options : options_taken()) {
    matmul_case job = product(options.tile == 1 ? 3 : 35, 34, options.tile == 1 ? 130 : 37);
    job.options.transpose_a = one_in(2);
    job.options.transpose_b = one_in(2);
    demand(trial_of(job).with(options));
  }
}

// Every warp has work, in more phases than there are sets of tiles, and the last tile of each side is one item.
TEST_P(matmul_rungs, several_blocks_and_phases) {
  if (is({"register_tiles", "warp_tiles", "mma"})) {
    demand(trial_of(product(129, 129, 33)));
  } else {
    demand(trial_of(product(3, 129, 5)));
    demand(trial_of(product(2, 3, 520)));
  }
  if (!is({"mma"})) return;
  demand(trial_of(matmul_case{bf16, 72, 136, 72}));  // Whole packs, which are copied asynchronously.
  demand(trial_of(matmul_case{.type = f16, .m = 9, .n = 16, .k = 40, .a_place = at_offset(1)}));
}

TEST_P(matmul_rungs, say_what_they_take) {
  for (const dtype type : {f32, f64, f16, bf16}) {
    for (const precision kept : {precision::full, precision::split, precision::tf32, precision::bf16, precision::f16}) {
      if (type != f32 && kept != precision::full && kept != precision::tf32) continue;
      const trial job = trial_of(matmul_case{type, 2, 3, 4, kept == precision::full, {.precision = kept}});
      takes(type, kept) ? demand(job) : expect_decline(job, is({"mma"}) ? "a precision of tf32" : "it takes f32");
    }
  }
  const trial job = trial_of(product(2, 3, 4));
  if (is({"thread_per_row", "thread_per_column"})) {
    for (const int threads : {1025, INT32_MAX}) expect_decline(job.with({threads}), "block size of 1 to 1,024");
  } else if (is({"tiled"})) {
    for (const int tile : {1, 3, 64, INT32_MAX}) expect_decline(job.with({0, tile}), "tile of 2, 4, 8, 16 or 32");
  } else if (is({"thread_per_element", "device_tiles"})) {
    for (const int tile : {33, INT32_MAX}) expect_decline(job.with({0, tile}), "tile of 1 to 32");
  }
}

// wgmma declines everything on any GPU but Hopper.
LANEWISE_RUN_ON(matmul_rungs,
                those(teaching(targets_of({"matmul"})), [](const target& rung) { return rung.variant != "wgmma"; }));

// A build with neither CUDA nor the simulator has no rungs.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(matmul_rungs);

}  // namespace
}  // namespace lanewise::tests
