// Everything else trusts the checkers. Here each must pass the reference's result, and fail once a fault is planted.
#include "workloads/check.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "workloads/generate.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

constexpr std::int64_t long_size = 3 * chunk + 5;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
std::vector<T> drawn(std::int64_t size, distribution spread = distribution::uniform, std::uint64_t seed = 1) {
  const array made = generate(dtype_of<T>, {size}, spread, seed);
  return {made.items<T>().begin(), made.items<T>().end()};
}

/// `check` passes as things are, and fails with `item` changed to `wrong`.
template <class T>
void expect_caught(const std::function<verdict()>& check, T& item, std::type_identity_t<T> wrong,
                   const std::string& words = {}) {
  const verdict before = check();
  ASSERT_TRUE(before.passed) << before.fault;
  const T right = std::exchange(item, wrong);
  const verdict after = check();
  item = right;
  EXPECT_FALSE(after.passed) << +right << " became " << +wrong;
  EXPECT_NE(after.fault.find(words), std::string::npos) << after.fault;
}

TEST(check_reduce, catches_wrong_integers_and_positions) {
  const auto in = drawn<std::int8_t>(long_size);
  for (const op operation : {op::sum, op::argmin, op::argmax}) {
    std::vector<std::int64_t> out(1);
    reduce(serial_context(), in, out, {.op = operation, .variant = "reference"});
    expect_caught([&] { return check_reduce(in, out, {.op = operation}); }, out[0], out[0] + 1, "out[0]");
  }
  const view<const std::int8_t, 2> matrix(in.data(), {7, 9000});
  std::vector<std::int8_t> out(9000);
  reduce(serial_context(), matrix, out, {.op = op::max, .axis = 0, .variant = "reference"});
  expect_caught([&] { return check_reduce(matrix, out, {.op = op::max, .axis = 0}); }, out[8999], out[8999] ^ 1,
                "out[8999]");
}

TEST(check_reduce, catches_a_dropped_float_and_a_nan) {
  auto in = drawn<float>(10'000);
  std::vector<float> out{reduce_to_host(serial_context(), in, {.variant = "reference"})};
  const auto check = [&] { return check_reduce(in, out, {}); };
  for (const float wrong : {out[0] - 0.5F, nan, infinity}) expect_caught(check, out[0], wrong);
  expect_caught(check, in[77], nan);

  in.assign(3'000'000, 1);  // Whole numbers leave no room for rounding.
  out[0] = 3'000'000;
  expect_caught(check, out[0], 2'999'999);
  in[5] = out[0] = infinity;
  for (const float wrong : {nan, -infinity, 1.0F}) expect_caught(check, out[0], wrong);
}

TEST(check_scan, catches_a_wrong_item_anywhere) {
  const auto in = drawn<std::int16_t>(long_size);
  std::vector<std::int64_t> out(long_size);
  for (const bool exclusive : {false, true}) {
    (exclusive ? exclusive_scan : inclusive_scan)(serial_context(), in, out, {.variant = "reference"});
    for (const std::int64_t place : {std::int64_t{0}, chunk - 1, chunk, long_size - 1}) {
      expect_caught([&] { return check_scan(in, out, exclusive, {}); }, out[place], out[place] + 1,
                    "out[" + std::to_string(place) + "]");
    }
    for (std::int64_t place = 2 * chunk; place < long_size; ++place) --out[place];  // A lost carry.
    EXPECT_FALSE(check_scan(in, out, exclusive, {}).passed);
  }
}

TEST(check_scan, catches_a_dropped_float_and_a_nan) {
  const auto in = drawn<double>(long_size);
  std::vector<double> out(long_size);
  for (const bool exclusive : {false, true}) {
    (exclusive ? exclusive_scan : inclusive_scan)(serial_context(), in, out, {.variant = "reference"});
    const auto check = [&] { return check_scan(in, out, exclusive, {}); };
    expect_caught(check, out.back(), out.back() - 1e-6);
    expect_caught(check, out[1], nan, "out[1]");
  }
}

TEST(check_scan, lets_only_the_reference_stall) {
  std::vector<float> in(100'000, 1);
  in[0] = 0x1p24F;  // Adding 1 to this changes nothing.
  const std::vector<float> stalled(in.size(), in[0]);
  EXPECT_TRUE(check_scan(in, stalled, false, {.variant = "reference"}).passed);
  const verdict tuned = check_scan(in, stalled, false, {});
  EXPECT_FALSE(tuned.passed);
  EXPECT_EQ(tuned.worst_error, 99'999);
}

TEST(check_scan, widens_the_bound_only_by_the_length_of_a_rungs_chain) {
  std::vector<float> in(100'000, 1);
  in[0] = 0x1p24F;
  const std::vector<float> stalled(in.size(), in[0]);
  EXPECT_TRUE(check_scan(in, stalled, false, {.variant = "domino", .block_size = 1, .tile = 1}).passed);
  EXPECT_FALSE(check_scan(in, stalled, false, {.variant = "domino", .block_size = 2, .tile = 1}).passed);
  EXPECT_FALSE(check_scan(in, stalled, false, {.variant = "hierarchical", .block_size = 2, .tile = 1}).passed);
}

TEST(check_histogram, catches_a_wrong_count) {
  for (const std::int64_t size : {long_size, std::int64_t{4'500'000}}) {
    const auto values = drawn<float>(size);
    std::vector<std::int64_t> counts(10);
    histogram(serial_context(), values, counts, {.variant = "reference"});
    expect_caught([&] { return check_histogram(values, counts, {}); }, counts[9], counts[9] - 1, "counts[9]");
  }
}

TEST(check_histogram, catches_a_dropped_weight_and_a_nan) {
  const auto values = drawn<std::uint8_t>(long_size);
  const auto weights = drawn<float>(long_size);
  const histogram_options options{.range = bin_range{0, 256}, .weights = weights};
  std::vector<double> sums(4);
  histogram(serial_context(), values, sums, options);
  for (const double wrong : {sums[2] - 1e-4, double{nan}}) {
    expect_caught([&] { return check_histogram(values, sums, options); }, sums[2], wrong, "counts[2]");
  }
}

TEST(check_partition, catches_each_kind_of_fault) {
  const auto keys = drawn<std::uint32_t>(long_size, distribution::shuffled);
  const auto values = drawn<std::uint64_t>(long_size);
  std::vector<std::uint32_t> keys_out(long_size);
  std::vector<std::uint64_t> values_out(long_size);
  std::vector<std::int64_t> offsets(101);
  const partition_options options{.partitions = 100, .variant = "reference"};
  partition_pairs(serial_context(), keys, values, keys_out, values_out, offsets, options);
  const auto check = [&] { return check_partition(keys, values, keys_out, values_out, offsets, options); };

  expect_caught(check, offsets[0], 1, "offsets[0]");
  expect_caught(check, offsets[50], -1, "offsets[50]");
  expect_caught(check, offsets[50], offsets[50] + 1, "lies in partition 49");
  expect_caught(check, offsets[100], long_size - 1, "offsets[100]");
  expect_caught(check, keys_out.back(), keys_out.back() + 1, "lies in partition 99");
  expect_caught(check, keys_out[1], keys_out[0], "each key once");
  std::swap(keys_out[0], keys_out[1]);
  EXPECT_FALSE(check().passed);
  std::swap(values_out[0], values_out[1]);  // The order within a partition is free.
  expect_caught(check, values_out[7], values_out[7] + 1, "values_out");
}

}  // namespace
}  // namespace lanewise::workloads
