// The tuned sorts choose their passes by looking at the keys. These keys lead them down each path.
#include "conformance/sort_suite.hpp"
#include "harness/settings.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

std::vector<filler> telling_keys() {
  std::vector<filler> keys{
      // Even: only the top bytes need passes.
      ordinary(random_bits()), random_bits(),
      // Constant bytes, which need none: at the top, at the bottom and between. Then a byte with one varying bit.
      varying_in(0x00ff'ffff), varying_in(0xffff'ffff'ffff'0000), varying_in(0xff00'00ff'ff00'ffff),
      varying_in(0x0100'0000'01ff'ffff), varying_in(0xff00),
      // Even buckets with crowded bins.
      clustered(3, 0), ordinary(clustered(60, 0)), clustered(300, 6),
      // Even bytes, but buckets that are too large: all of them, or one.
      ordinary(equal_top_bytes(8)), equal_top_bytes(2), few(1000), one_cluster(33, 0), ordinary(one_cluster(33, 12)),
      one_cluster(500, 8), one_cluster(2, 12),
      // Ties that show in floats alone, and one key that differs from all the rest.
      with_specials(ordinary(random_bits()), 5000), listed({0.0, -0.0, 1, -0.0, -1}),
      planted(drawn(distribution::constant), {2000}, 0)};
  for (const distribution spread : workloads::all_distributions) keys.push_back(drawn(spread));
  return keys;
}

class sort_paths : public sort_suite {
 protected:
  /// A sweep would leave out most of these on the simulator.
  void insist(const sort_case& each) {
    const trial job = trial_of(each);
    if (!simulated()) return run(job);
    if (job.describe().find(chosen_settings().only) == std::string::npos) return;
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(chosen_settings().seed); });
  }
};

TEST_P(sort_paths, every_kind_of_keys) {
  for (const filler& keys : telling_keys()) {
    for (const std::int64_t size : {3001, 8000, 30'011, 280'001}) {
      check({pick({u32, u64, f32, f64}), {size}, keys});
      check(in_any_form({pick(all_dtypes), {size}, keys}));
    }
  }
}

TEST_P(sort_paths, on_chip) {
  insist({u32, {3001}});
  insist({u64, {2001}, clustered(300, 6), u16});
  insist({.type = f32, .extents = {2001}, .fill = random_bits(), .index_type = i32, .descending = true});
}

TEST_P(sort_paths, top_bytes_and_then_buckets) {
  insist({u32, {20'011}});
  insist(
      {.type = i64, .extents = {9001}, .fill = varying_in(0xff'00ff'ffff), .value_type = u32, .keys_in_place = true});
  insist(
      {.type = f32, .extents = {12'001}, .fill = ordinary(random_bits()), .descending = true, .keys_in_place = true});
  insist({.type = f32, .extents = {12'001}, .fill = with_specials(random_bits(), 500)});
  insist({.type = u32, .extents = {12'001}, .fill = clustered(3, 0), .index_type = i64});
}

TEST_P(sort_paths, crowded_bins) {
  insist({u32, {17'001}, clustered(40, 4)});
  insist({.type = u32, .extents = {12'001}, .fill = clustered(40, 0), .value_type = u8, .values_in_place = true});
}

TEST_P(sort_paths, buckets_that_are_too_large) {
  insist({u32, {20'011}, one_cluster(33, 12)});
  insist({.type = u32, .extents = {20'011}, .fill = one_cluster(2, 12), .keys_in_place = true});
  insist({u32, {70'001}, equal_top_bytes(3), u16});
}

TEST_P(sort_paths, few_passes_or_none) {
  for (const bool in_place : {false, true}) {
    for (const std::uint64_t mask : {0x0, 0xff00, 0x0300'00ff}) {
      insist({.type = u32, .extents = {9001}, .fill = varying_in(mask), .value_type = u16, .keys_in_place = in_place});
    }
  }
  insist({.type = u8, .extents = {17'001}, .keys_in_place = true});
  insist({.type = i32, .extents = {9001}, .start_bit = 21});
}

TEST_P(sort_paths, short_and_long_segments) {
  insist({.type = u32, .extents = {20'011}, .value_type = u16, .segments = {0, 1, 30, 9001, 0, 700, 3000}});
  insist({.type = i16, .extents = {9001, 2}, .index_type = i32, .axis = 0});
}

LANEWISE_RUN_ON(sort_paths, shipped(targets_of({"sort"})));

class large_sort_paths : public sort_suite {};

// With 5 million keys, one pass over the top byte leaves buckets that no GPU can finish on chip.
TEST_P(large_sort_paths, every_kind_of_keys) {
  for (const filler& keys : telling_keys()) {
    check({pick({u32, f32}), {pick({1'000'003, 5'000'011})}, keys});
    check({.type = pick({u32, i32}),
           .extents = {5'000'011},
           .fill = keys,
           .value_type = u32,
           .keys_in_place = one_in(2)});
    check(in_any_form({pick({u64, i64, f64}), {pick({1'000'003, 5'000'011})}, keys}));
  }
}

// Floats are ranked in any order only if none is -0.0 or NaN, wherever it lies.
TEST_P(large_sort_paths, one_odd_float) {
  constexpr std::int64_t size = 600'001;
  for (const dtype type : {f32, f64}) {
    for (const std::int64_t place : {std::int64_t{0}, size / 2, size - 1}) {
      const filler zeros = planted(ordinary(random_bits()), {1, 2, 300'003, size - 3, size - 2}, 0.0);
      for (const value odd : {-0.0L, -nan}) {
        check({.type = type, .extents = {size}, .fill = planted(zeros, {place}, odd), .descending = one_in(2)});
      }
    }
  }
}

LANEWISE_RUN_ON(large_sort_paths, at_full_speed(shipped(targets_of({"sort"}))));

}  // namespace
}  // namespace lanewise::tests
