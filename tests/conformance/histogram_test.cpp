#include "conformance/cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

/// Around each number of bins at which counters of some width stop fitting some GPU's shared memory.
constexpr std::int64_t bin_counts[] = {
    1,      2,      7,      255,    256,    257,    504,    1000,   1700,   1816,   2048,    4096,    4097,    8064,
    16'128, 16'385, 28'000, 29'100, 32'256, 57'000, 57'856, 58'200, 65'536, 65'537, 115'712, 120'000, 500'000, 1 << 20};

/// Where most generated values lie; some are outside at each end.
bin_range inner_range(dtype type) {
  if (is_float(type)) return {0.01, 0.97};
  const value margin = (highest_of(type) - lowest_of(type)) / 50;
  return {static_cast<double>(lowest_of(type) + margin), static_cast<double>(highest_of(type) - margin)};
}

histogram_case even(dtype type, std::int64_t size, std::int64_t bins, distribution spread = distribution::uniform) {
  return {type, {size}, bins, inner_range(type), drawn(spread)};
}

histogram_case with_edges(histogram_case job, dtype edge_type, int repeats) {
  const bin_range range = inner_range(job.type);
  job.range = {};
  job.edge_type = edge_type;
  job.edges = rising(range.low, range.high, repeats);
  return job;
}

histogram_case with_weights(histogram_case job, dtype weight_type, filler weights) {
  job.weight_type = weight_type;
  job.weights = std::move(weights);
  return job;
}

class histograms : public suite {
 protected:
  void check(const histogram_case& job) { run(trial_of(job)); }
  dtype pick_float() { return pick({dtype::f32, dtype::f64}); }
};

TEST_P(histograms, sizes_around_every_tile) {
  for (const std::int64_t size : small_sizes()) {
    for (const dtype type : all_dtypes) check(even(type, size, pick({10, 256, 4096, 65'536})));
    check({dtype::u8, {size}, 256, bin_range{0, 256}});
  }
}

TEST_P(histograms, every_number_of_bins) {
  for (const std::int64_t bins : bin_counts) {
    for (const dtype type : all_dtypes) check(even(type, pick({3001, 100'003}), bins));
  }
}

TEST_P(histograms, skewed_data) {
  for (const std::int64_t bins : bin_counts) {
    for (const distribution spread : {distribution::zipf, distribution::constant, distribution::sorted}) {
      for (const std::int64_t size : {5001, 140'001}) check(even(pick(all_dtypes), size, bins, spread));
    }
  }
}

TEST_P(histograms, misaligned_arrays) {
  for (int offset = 1; offset < 16; ++offset) {
    for (const dtype type : all_dtypes) {
      histogram_case job = even(type, pick({1, 7, 37, 1031, 40'001}), pick({10, 256, 5000, 65'536}));
      if (one_in(3)) job = with_weights(job, pick_float(), small_whole());
      if (one_in(4)) job = with_edges(job, type, 1);
      job.in = at_offset(offset);
      job.side = at_offset(static_cast<int>(roll(16)));
      job.counts_offset = static_cast<int>(roll(16));
      check(job);
    }
  }
}

TEST_P(histograms, automatic_range) {
  for (const dtype type : all_dtypes) {
    for (const std::int64_t size : {0, 1, 2, 1000, 70'001}) check({type, {size}, pick({1, 10, 1000, 70'000})});
    check({type, {1000}, 5, {}, drawn(distribution::constant)});
    if (is_float(type)) check({type, {70'001}, 100, {}, planted(mixed(), {0, 5000, 70'000}, nan)});
  }
}

TEST_P(histograms, nan_infinity_and_type_limits) {
  for (const dtype type : all_dtypes) {
    for (const std::int64_t bins : {3, 256, 5000, 65'536, 200'000}) {
      histogram_case job = even(type, 20'011, bins);
      job.fill = with_specials(job.fill, 5);
      if (one_in(2)) job.range = bin_range{0, is_float(type) ? 1 : static_cast<double>(highest_of(type))};
      check(one_in(3) ? with_edges(job, dtype::f64, 1) : job);
    }
  }
}

// Bins as narrow as the gap between two values, or narrower, and ranges at the limits of the type.
TEST_P(histograms, very_fine_and_very_wide_bins) {
  struct span_of_values {
    dtype type;
    double low;
    double high;
  };
  constexpr span_of_values spans[] = {
      {dtype::f32, 1, 1.0001},       {dtype::f32, 1e6, 1e6 + 8},  {dtype::f32, -3e38, 3e38},
      {dtype::f32, 0, 1e-40},        {dtype::f32, -1e300, 1e300}, {dtype::f64, 1, 1 + 1e-12},
      {dtype::f64, -8e307, 8e307},   {dtype::f64, 0, 1e-310},     {dtype::i64, 0x1p60, 0x1p60 + 1e6},
      {dtype::u32, 4e9, 4e9 + 1000}, {dtype::i32, -1e12, 1e12},   {dtype::i8, -0.5, 2.5}};
  for (const auto& [type, low, high] : spans) {
    const filler fill = between(std::max<value>(low, lowest_of(type)), std::min<value>(high, highest_of(type)));
    for (const std::int64_t bins : {3, 1000, 65'536, 300'000}) {
      check({type, {10'007}, bins, bin_range{low, high}, fill});
      check({type, {10'007}, bins, {}, fill});
    }
  }
}

TEST_P(histograms, random_cases) {
  for (int round = 0; round < 400; ++round) {
    histogram_case job = even(pick(all_dtypes), 0, 1 + roll_size(300'000), pick(workloads::all_distributions));
    const std::int64_t rows = 1 + roll_size(300);
    job.extents = {rows, roll_size(200'000 / rows)};
    if (one_in(4)) {
      job = with_edges(job, pick({job.type, dtype::f64}), pick({1, 2}));
    } else if (one_in(4)) {
      job.range = {};
    }
    if (one_in(4)) job = with_weights(job, pick_float(), mixed());
    job.in = pick_placement(input_orders);
    job.side = pick_placement(input_orders);
    job.counts_offset = static_cast<int>(roll(4));
    check(job);
  }
}

LANEWISE_RUN_ON(histograms, targets_of({"histogram"}));

// No teaching rung takes edges or weights. The sweeps above show that they decline those.
class shipped_histograms : public histograms {};

TEST_P(shipped_histograms, given_edges) {
  for (const std::int64_t bins : bin_counts) {
    for (const dtype type : all_dtypes) {
      if (bins > 10'000 && !one_in(3)) continue;
      check(with_edges(even(type, 20'011, bins), pick({type, dtype::f64}), pick({1, 1, 3})));
    }
  }
  for (const dtype type : {dtype::u8, dtype::f32, dtype::i64}) check(with_edges(even(type, 2'000'003, 300), type, 1));
}

TEST_P(shipped_histograms, weights) {
  for (const std::int64_t bins : bin_counts) {
    for (const dtype weight_type : {dtype::f32, dtype::f64}) {
      const histogram_case job = even(pick(all_dtypes), 40'001, bins, pick(workloads::all_distributions));
      check(with_weights(job, weight_type, mixed()));
      check(with_weights(with_edges(job, dtype::f64, 1), weight_type, small_whole()));
    }
  }
  for (const dtype type : all_dtypes) {
    check(with_weights(even(type, 0, 10), pick_float(), mixed()));
    check(with_weights(even(type, 5001, 100), pick_float(), with_specials(mixed(), 200)));
  }
  for (const std::int64_t bins : {10, 4096, 100'000}) {
    check(with_weights(even(pick({dtype::u8, dtype::f32}), 2'000'003, bins), pick_float(), mixed()));
  }
}

LANEWISE_RUN_ON(shipped_histograms, shipped(targets_of({"histogram"})));

class large_histograms : public histograms {};

TEST_P(large_histograms, the_most_bins) {
  check(even(dtype::u32, 1'000'003, max_bins));
  check(even(dtype::f32, 100'003, max_bins - 1, distribution::zipf));
  check(even(dtype::u8, 100'003, max_bins));
  check(with_edges(even(dtype::f64, 100'003, max_bins), dtype::f64, 1));
}

TEST_P(large_histograms, large_sizes) {
  for (const std::int64_t bins : {256, 1700, 4096, 28'000, 57'000, 65'536, 120'000, 500'000, 1 << 20}) {
    check(even(dtype::f32, 5'000'011, bins));
    check(even(pick(all_dtypes), pick({4'500'000, 8'388'609}), bins, pick(workloads::all_distributions)));
  }
  for (const dtype type : all_dtypes) check(even(type, 20'000'003 / (1 + size_of(type) / 4), 256));
}

// Counters narrower than 32 bits overflow here: every block sees one value more than 65,535 times.
TEST_P(large_histograms, one_value_many_times) {
  for (const std::int64_t bins : {256, 4096, 65'536, 100'001, 1 << 20}) {
    check(even(dtype::u16, 20'000'003, bins, distribution::constant));
    check({dtype::f32, {20'000'003}, bins, bin_range{0, 1}, listed({0.5, 0.5 + 1.0L / bins})});
  }
  check(even(dtype::u8, 40'000'003, 256, distribution::constant));
}

LANEWISE_RUN_ON(large_histograms, at_full_speed(targets_of({"histogram"})));

}  // namespace
}  // namespace lanewise::tests
