// The block sizes, tiles and limits of the sort's teaching rungs. The other sweeps let a rung decline; these do not.
#include "conformance/cases.hpp"
#include "conformance/rung_suite.hpp"
#include "harness/refusal.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class sort_rungs : public rung_suite {
 protected:
  int fewest_threads() const { return is({"one_bit"}) ? 1 : is({"onesweep"}) ? 256 : 32; }
  bool takes_block_size(int threads) const {
    return is({"one_bit"}) || (threads % 32 == 0 && threads >= fewest_threads());
  }
  int digit_bits() const { return is({"onesweep"}) ? 8 : is({"multi_bit", "coarsened"}) ? 4 : 1; }

  /// Any of the calls that the rung takes. The simulator is slow, so it mostly gets a few passes' bits.
  trial any_call(std::int64_t size) {
    sort_case job{.type = pick({u32, i32, f32}),
                  .extents = {size},
                  .fill = drawn(pick(workloads::all_distributions)),
                  .descending = one_in(2),
                  .in = pick_placement(std::array{order::dense, order::reversed}),
                  .out_offset = static_cast<int>(roll(4))};
    job.keys_in_place = job.in.layout == order::dense && one_in(3);
    if (simulated() ? size > 300 : one_in(2)) {
      const int bits = 1 + static_cast<int>(roll(3 * digit_bits()));
      job.type = pick({u32, i32});
      job.start_bit = pick({0, 5, 32 - bits});
      job.end_bit = job.start_bit + bits;
    }
    return trial_of(job);
  }
};

TEST_P(sort_rungs, take_each_32_bit_type) {
  for (const dtype type : {u32, i32, f32}) {
    for (const std::int64_t size : {0, 1, 70}) {
      require(trial_of(sort_case{.type = type, .extents = {size}, .fill = mixed(), .descending = type == i32}));
    }
  }
}

// An odd number of passes cannot start from the output and end there.
TEST_P(sort_rungs, sort_in_place_with_any_number_of_passes) {
  for (const int passes : {1, 2, 3}) {
    require(trial_of(sort_case{.type = u32, .extents = {600}, .end_bit = passes * digit_bits(), .keys_in_place = true})
                .with({fewest_threads(), takes_tile() ? 1 : 0}));
  }
}

TEST_P(sort_rungs, sizes_around_each_block_size_and_tile) {
  for (const int threads : {1, 31, 32, 33, 96, 256, 288, 1000, 1024}) {
    if (!takes_block_size(threads)) continue;
    for (const int tile : takes_tile() ? std::vector{1, 2, 7} : std::vector{0}) {
      const std::int64_t span = threads * std::max(tile, 1);
      for (const std::int64_t size : {span / 2, span - 1, span, span + 1, 2 * span + 1, 5 * span + 3}) {
        require(any_call(size).with({threads, tile}));
      }
    }
  }
}

TEST_P(sort_rungs, sizes_around_their_own_choices) {
  for (const std::int64_t span : {32, 256, 512, 1024, 3840, 4096, 8192, 32'768, 3'000'000}) {
    for (const std::int64_t size : {span - 1, span, span + 1}) require(any_call(size));
  }
}

// A look back may then go past the 32 tiles that a warp reads at once.
TEST_P(sort_rungs, many_tiny_blocks) {
  for (const std::int64_t blocks : {33, 70, 20'000}) {
    require(any_call(blocks * fewest_threads() + 1).with({fewest_threads(), takes_tile() ? 1 : 0}));
  }
}

TEST_P(sort_rungs, refuse_bad_options_and_say_what_they_take) {
  const trial job = trial_of(sort_case{.type = u32, .extents = {70}, .end_bit = digit_bits()});
  for (const int threads : {1025, INT32_MAX}) expect_decline(job.with({threads}), "block size of 1 to 1,024");
  if (!takes_block_size(272)) expect_decline(job.with({272}), "multiple of 32");
  require(job.with({1024}));
  if (!takes_tile()) {
    return expect_refusal<value_error>({"tile is 2", "leave it out"}, [&] { reason_to_decline(job.with({0, 2})); });
  }
  for (const int tile : {4097, INT32_MAX}) expect_decline(job.with({0, tile}), "tile of 1 to 4,096");
  if (is({"coarsened"})) {
    expect_decline(job.with({1024, 4096}), "shared memory");
    return require(job.with({32, 250}));
  }
  expect_decline(job.with({224}), "256 or more");
  expect_decline(job.with({0, 17}), "tile of 1 to 16");
  const bool largest_fits = ctx().device().shared_bytes_per_block >= 99 << 10;
  largest_fits ? require(job.with({1024, 16})) : expect_decline(job.with({1024, 16}), "shared memory");
}

TEST_P(sort_rungs, say_which_calls_they_take) {
  for (const dtype type : {u8, i16, u64, f64}) expect_decline(trial_of(sort_case{type, {5}}), "u32, i32 and f32");
  expect_decline(trial_of(sort_case{.type = u32, .extents = {5}, .value_type = u32}), "keys alone");
  expect_decline(trial_of(sort_case{.type = u32, .extents = {5}, .index_type = i64}), "keys alone");
  expect_decline(trial_of(sort_case{.type = u32, .extents = {3, 4}, .axis = 0}), "no axis");
  expect_decline(trial_of(sort_case{.type = u32, .extents = {5}, .segments = {2, 3}}), "segments");
}

LANEWISE_RUN_ON(sort_rungs, teaching(targets_of({"sort"})));

// A build with neither CUDA nor the simulator has no rungs.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(sort_rungs);

}  // namespace
}  // namespace lanewise::tests
