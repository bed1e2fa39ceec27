#include "workloads/generate.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "runtime/types.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

std::vector<double> drawn(dtype type, std::int64_t size, distribution spread, std::uint64_t seed = 1) {
  return items_of(generate(type, {size}, spread, seed)).reals();
}

TEST(generate, depends_on_the_seed_and_not_on_the_threads) {
  const int threads = omp_get_max_threads();
  for (const distribution spread : all_distributions) {
    omp_set_num_threads(1);
    const std::vector<double> alone = drawn(dtype::u32, 100'003, spread);
    omp_set_num_threads(3);
    EXPECT_TRUE(alone == drawn(dtype::u32, 100'003, spread)) << name_of(spread);
    EXPECT_FALSE(alone == drawn(dtype::u32, 100'003, spread, 2)) << name_of(spread);
    EXPECT_EQ(generate(dtype::f64, {3, 0}, spread).size(), 0);
  }
  omp_set_num_threads(threads);
}

TEST(generate, uniform_and_sorted_cover_the_type_evenly) {
  constexpr int size = 80'000;
  for (const dtype type : detail::all_dtypes) {
    const double width = detail::is_float(type) ? 1 : std::ldexp(1.0, 8 * size_of(type));
    const double low = detail::is_signed_integer(type) ? -width / 2 : 0;
    for (const distribution spread : {distribution::uniform, distribution::sorted}) {
      const std::vector<double> values = drawn(type, size, spread);
      EXPECT_EQ(std::ranges::is_sorted(values), spread == distribution::sorted) << name_of(type);
      std::map<double, int> eighths;
      for (const double value : values) ++eighths[std::floor((value - low) / width * 8)];
      ASSERT_EQ(eighths.size(), 8) << name_of(type);
      for (int eighth = 0; eighth < 8; ++eighth) EXPECT_NEAR(eighths[eighth], size / 8.0, 500) << name_of(type);
    }
  }
}

TEST(generate, shuffled_holds_each_index_once) {
  for (const int size : {1, 2, 3, 64, 65, 100'003}) {
    std::vector<double> values = drawn(dtype::f32, size, distribution::shuffled);
    std::vector<double> indices(size);
    std::iota(indices.begin(), indices.end(), 0);
    EXPECT_TRUE(size < 64 || values != indices);
    std::ranges::sort(values);
    EXPECT_TRUE(values == indices) << size;
  }
}

TEST(generate, zipf_counts_fall_as_one_over_the_rank) {
  for (const dtype type : {dtype::u8, dtype::i64, dtype::f32}) {
    std::map<double, int> seen;
    for (const double value : drawn(type, 200'000, distribution::zipf)) ++seen[value];
    std::vector<double> counts;
    counts.reserve(seen.size());
    for (const auto& [value, count] : seen) counts.push_back(count);
    std::ranges::sort(counts, std::greater{});
    for (int rank = 2; rank <= 8; ++rank) EXPECT_NEAR(counts[0] / counts[rank - 1], rank, 0.1 * rank) << name_of(type);
  }
}

TEST(generate, constant_is_one_value_and_never_zero) {
  for (const dtype type : detail::all_dtypes) {
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      const std::vector<double> values = drawn(type, 9, distribution::constant, seed);
      EXPECT_NE(values[0], 0);
      EXPECT_EQ(std::ranges::count(values, values[0]), 9);
    }
  }
}

TEST(generate, reversed_is_sorted_backwards) {
  for (const dtype type : detail::all_dtypes) {
    std::vector<double> values = drawn(type, 40'001, distribution::reversed);
    std::ranges::reverse(values);
    EXPECT_TRUE(values == drawn(type, 40'001, distribution::sorted)) << name_of(type);
  }
}

TEST(generate, few_has_sixteen_values) {
  for (const dtype type : detail::all_dtypes) {
    const std::vector<double> values = drawn(type, 1000, distribution::few);
    EXPECT_EQ(std::set(values.begin(), values.end()).size(), 16) << name_of(type);
  }
}

TEST(generate, normal_is_a_bell_around_the_middle) {
  constexpr int size = 40'000;
  for (const dtype type : detail::all_dtypes) {
    const double deviation = detail::is_float(type) ? 1 : std::ldexp(1.0, 8 * size_of(type) - 4);
    const double middle = detail::is_float(type) || detail::is_signed_integer(type) ? 0 : 8 * deviation;
    const std::vector<double> values = drawn(type, size, distribution::normal);
    for (const double deviations : {-2, -1, 0, 1, 2}) {
      const auto below = std::ranges::count_if(values, [&](double x) { return x < middle + deviations * deviation; });
      EXPECT_NEAR(below, size * std::erfc(-deviations / std::sqrt(2)) / 2, size * 0.01) << name_of(type);
    }
  }
}

TEST(generate, skewed_sets_one_bit_in_sixteen) {
  const array keys = generate(dtype::u64, {10'000}, distribution::skewed);
  int bits = 0;
  for (const std::uint64_t key : keys.items<std::uint64_t>()) bits += std::popcount(key);
  EXPECT_NEAR(bits, 40'000, 800);
}

}  // namespace
}  // namespace lanewise::workloads
