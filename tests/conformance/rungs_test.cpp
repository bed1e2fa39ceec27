// What only teaching rungs have: a block size, a tile, and limits. The other sweeps let a rung decline; these do not.
#include <algorithm>
#include <bit>
#include <set>

#include "conformance/cases.hpp"
#include "conformance/rung_suite.hpp"
#include "harness/refusal.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

constexpr std::int64_t any_size = std::int64_t{1} << 62;

class rungs : public rung_suite {
 protected:
  bool folds() const { return is_one_of(pattern(), {"reduce", "scan"}); }

  bool takes_block_size(int threads) const {
    if (is({"warp_shuffle"})) return threads % 32 == 0;
    return (pattern() != "reduce" && !is({"brent_kung"})) || std::has_single_bit(static_cast<unsigned>(threads));
  }

  bool holds_two_items_a_thread() const {
    return is({"brent_kung"}) || (pattern() == "reduce" && !is({"many_blocks", "coarsened", "warp_shuffle"}));
  }

  /// With a block size of zero, the most that the rung takes when it chooses for itself.
  std::int64_t most_items(const rung_options& options = {}) const {
    const std::int64_t threads = options.block_size > 0 ? options.block_size : 1024;
    if (is({"kogge_stone", "double_buffered"})) return threads;
    if (holds_two_items_a_thread()) return 2 * threads;
    if (is({"three_phase"})) return options.tile > 0 ? threads * options.tile : 8000;
    return is({"thread_chunks"}) ? 1 << 20 : any_size;
  }

  /// The types that the command ends up with for text, for generated input and for letters.
  std::vector<dtype> usual_types() const {
    std::vector types{u32, i32, u64, i64, f32, f64};
    if (!folds()) types.push_back(u8);
    return types;
  }

  static dtype widened(dtype type) { return is_float(type) ? type : detail::is_signed_integer(type) ? i64 : u64; }

  fold sum_of(dtype type, bool exclusive = false) const {
    const fold_kind kind = pattern() == "reduce" ? fold_kind::reduce
                           : exclusive           ? fold_kind::exclusive
                                                 : fold_kind::inclusive;
    return {kind, op::sum, type, widened(type)};
  }

  /// A plain call, with that many bins or partitions.
  trial plain(dtype type, std::int64_t size, std::int64_t groups = 10) const {
    if (pattern() == "histogram") return trial_of(histogram_case{type, {size}, groups});
    if (pattern() == "partition") return trial_of(partition_case{type, {size}, groups});
    return trial_of(fold_case{sum_of(type), {size}});
  }

  /// Any of the calls that the rung takes, at any offsets.
  trial any_call(std::int64_t size) {
    const dtype type = pick(usual_types());
    const placement in = pick_placement(std::array{order::dense, order::dense, order::reversed});
    const auto out_offset = static_cast<int>(roll(4));
    const std::int64_t groups = pick({1, 2, 7, 100, 257, 1100});
    if (pattern() == "histogram") {
      const bin_range range =
          is_float(type) ? bin_range{0.01, 0.97} : bin_range{1, static_cast<double>(highest_of(type) * 0.9)};
      return trial_of(histogram_case{.type = type,
                                     .extents = {size},
                                     .bins = groups,
                                     .range = range,
                                     .fill = drawn(pick(workloads::all_distributions)),
                                     .in = in,
                                     .counts_offset = out_offset});
    }
    if (pattern() == "partition") {
      return trial_of(partition_case{.type = type,
                                     .extents = {size},
                                     .partitions = groups,
                                     .hash = one_in(3),
                                     .fill = drawn(pick(workloads::all_distributions)),
                                     .in = in,
                                     .out_offset = out_offset,
                                     .keys_in_place = in.layout == order::dense && one_in(3)});
    }
    fold_case job{sum_of(type, one_in(2)), {size}, {}, one_in(2) ? mixed() : small_whole(), in, at_offset(out_offset)};
    if (one_in(2)) job.what.out = type;
    if (is({"coarsened"}) && size > 0 && one_in(2))
      job.what = {fold_kind::reduce, pick({op::min, op::max}), type, type};
    job.in_place = pattern() == "scan" && job.what.out == type && in.layout == order::dense && one_in(2);
    return trial_of(job);
  }
};

TEST_P(rungs, take_what_the_command_gives_them) {
  for (const dtype type : usual_types()) {
    for (const std::int64_t size : {0, 1, 1000}) require(plain(type, size));
  }
}

TEST_P(rungs, sizes_around_each_block_size_and_tile) {
  for (const int threads : {1, 2, 3, 4, 31, 32, 33, 64, 96, 256, 1000, 1024}) {
    if (!takes_block_size(threads)) continue;
    for (const int tile : takes_tile() ? std::vector{1, 2, 3, 7} : std::vector{0}) {
      const rung_options options{threads, tile};
      const std::int64_t span = threads * std::max(tile, 1);
      if (is({"hierarchical"}) && span == 1) continue;
      for (const std::int64_t size : std::set<std::int64_t>{1, span / 2, span - 1, span, span + 1, 2 * span - 1,
                                                            2 * span, 2 * span + 1, 5 * span + 3}) {
        const trial job = any_call(size).with(options);
        size <= most_items(options) ? require(job) : expect_decline(job, "one block");
      }
    }
  }
}

TEST_P(rungs, sizes_around_their_own_choices) {
  for (const std::int64_t span : {2, 32, 128, 256, 512, 1024, 2048, 7936, 8192, 32'768}) {
    for (const std::int64_t size : {span - 1, span, span + 1}) {
      if (size <= most_items()) require(any_call(size));
    }
  }
}

// With two items to a section, 1,000 items take hierarchical through ten levels. Chains get hundreds of links.
TEST_P(rungs, many_tiny_blocks) {
  const int fewest = is({"warp_shuffle"}) ? 32 : 1;
  for (const int threads : {fewest, 2 * fewest, 4 * fewest}) {
    const rung_options options{threads, !takes_tile() ? 0 : threads == 1 ? 2 : 1};
    for (const std::int64_t size : {8, 9, 16, 17, 63, 64, 65, 300, 1000, 40'001}) {
      require(any_call(std::min(size, most_items(options))).with(options));
    }
  }
}

TEST_P(rungs, only_one_block_declines_a_size) {
  if (most_items() == any_size) {
    require(plain(u32, 3'000'001));
    return require(plain(u32, 4099));
  }
  const std::int64_t past =
      is({"three_phase"}) ? static_cast<std::int64_t>(ctx().device().shared_bytes_per_block / 8) : most_items() + 1;
  require(plain(f64, most_items()));
  expect_decline(plain(f64, past), "one block");
}

TEST_P(rungs, refuse_bad_options_and_say_what_they_take) {
  const trial job = plain(u32, 2);
  for (const int threads : {1025, 2048, INT32_MAX}) expect_decline(job.with({threads}), "block size of 1 to 1,024");
  if (!takes_block_size(48)) expect_decline(job.with({48}), is({"warp_shuffle"}) ? "multiple of 32" : "power of two");
  const auto ask = [&](const rung_options& options) { return [=, this] { reason_to_decline(job.with(options)); }; };
  expect_refusal<value_error>({"block_size is -1"}, ask({-1}));
  if (!takes_tile()) return expect_refusal<value_error>({"tile is 2", "leave it out"}, ask({0, 2}));

  for (const int tile : {4097, INT32_MAX}) expect_decline(job.with({0, tile}), "tile of 1 to 4,096");
  if (is({"hierarchical"})) expect_decline(job.with({1, 1}), "2 or more");
  if (pattern() != "scan") return require(plain(f64, 5001).with({1024, 4096}));
  expect_decline(job.with({1024, 4096}), "shared memory");
  require(plain(f64, 5001).with({2, 4000}));
}

TEST_P(rungs, say_which_calls_they_take) {
  if (folds()) {
    const fold sum = sum_of(f32);
    expect_decline(trial_of(fold_case{sum, {3, 4}, 0}), "no axis");
    expect_decline(plain(i16, 5), "32- and 64-bit integers");
    expect_decline(trial_of(fold_case{{sum.kind, op::sum, f32, f64}, {5}}), "f32 into f32");
    const trial greatest = trial_of(fold_case{{sum.kind, op::max, f32, f32}, {5}});
    is({"coarsened"}) ? require(greatest) : expect_decline(greatest, "it takes sums");
    if (pattern() == "scan") expect_decline(trial_of(fold_case{sum, {5}, {}, mixed(), {}, {order::spaced}}), "dense");
    return;
  }
  if (pattern() == "histogram") {
    expect_decline(plain(i16, 5), "it takes u8");
    expect_decline(trial_of(histogram_case{.type = f32, .extents = {5}, .bins = 2, .weight_type = f32}), "no weights");
  } else {
    expect_decline(trial_of(partition_case{.type = u32, .extents = {5}, .partitions = 2, .value_type = u8}), "alone");
  }
  if (is({"global_atomics", "private_global"})) return require(plain(u32, 1000, 100'000));
  require(plain(u32, 1000, is({"block_reservation"}) ? 5000 : 16'000));
  expect_decline(plain(u32, 1000, 100'000), "shared memory");
}

// Each later pattern has a file of its own, such as sort_rungs_test.cpp.
LANEWISE_RUN_ON(rungs, teaching(targets_of({"reduce", "scan", "histogram", "partition"})));

class fold_rungs : public rungs {};

TEST_P(fold_rungs, eight_items_on_as_few_threads_as_hold_them) {
  const int threads = is({"warp_shuffle"}) ? 32 : is({"kogge_stone", "double_buffered"}) ? 8 : 4;
  const auto expect = [&](bool exclusive, const values& items, const values& answers) {
    require(trial_of(fold_case{sum_of(i64, exclusive), {8}, {}, listed(items)}).with({threads}).expecting(1, answers));
  };
  if (pattern() == "reduce") return expect(false, {6, 2, 7, 4, 5, 8, 3, 1}, {36});
  expect(false, {4, 6, 7, 1, 2, 8, 5, 2}, {4, 10, 17, 18, 20, 28, 33, 35});
  expect(true, {4, 6, 7, 1, 2, 8, 5, 2}, {0, 4, 10, 17, 18, 20, 28, 33});
}

// No padding hides a sign here: the items fill their blocks exactly.
TEST_P(fold_rungs, zeros_keep_numpys_signs) {
  const std::int64_t size = std::min<std::int64_t>(128, most_items({32, takes_tile() ? 1 : 0}));
  for (const bool exclusive : {false, true}) {
    const bool negative = pattern() == "scan" && !exclusive;
    const values zeros(pattern() == "scan" ? size : 1, negative ? -0.0 : 0.0);
    require(trial_of(fold_case{sum_of(f32, exclusive), {size}, {}, listed({-0.0})})
                .with({32, takes_tile() ? 1 : 0})
                .expecting(1, zeros));
  }
}

LANEWISE_RUN_ON(fold_rungs, teaching(targets_of({"reduce", "scan"})));

class look_back_rung : public rungs {};

TEST_P(look_back_rung, has_dominos_bits_however_its_blocks_are_timed) {
  for (const rung_options options : {rung_options{1, 2}, {32, 3}}) {
    run(plain(f32, options.tile == 2 ? 1001 : 3001).with(options),
        [&](staged& arrays, std::uint64_t seed) -> std::string {
          arrays.site.variant = "domino";
          if (std::string fault = arrays.run(seed); !fault.empty()) return fault;
          const std::string expected = arrays.output_bytes();
          arrays.site.variant = "look_back";
          for (int round = 0; round < 5; ++round) {
            reschedule(seed + round);
            arrays.reload();
            arrays.call();
            if (arrays.output_bytes() != expected) return message("other bits in round ", round);
          }
          return {};
        });
  }
}

LANEWISE_RUN_ON(look_back_rung,
                those(targets_of({"scan"}), [](const target& each) { return each.variant == "look_back"; }));

// A build with neither CUDA nor the simulator has no rungs.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(rungs);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(fold_rungs);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(look_back_rung);

}  // namespace
}  // namespace lanewise::tests
