// Histograms whose answers are known without the reference. They are NumPy's.
#include <cmath>

#include "conformance/cases.hpp"
#include "harness/suite.hpp"
#include "patterns/selector.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

struct numpy_answer {
  dtype type;
  double low;
  double high;
  std::int64_t bins;
  bool automatic;
  std::uint64_t edges_digest;
  std::uint64_t counts_digest;  ///< For the values of `probes`.
};

constexpr numpy_answer numpy_answers[] = {
#include "conformance/numpy_histograms.inc"
};

// `digest` and `probes` follow numpy_histograms.py.
std::uint64_t digest(std::span<const std::uint64_t> words) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    sum += patterns::mix_bits(words[index] + (index + 1) * 0x9e3779b97f4a7c15);
  }
  return sum;
}

value neighbour(dtype type, double edge, int side) {
  if (!is_float(type)) return std::floor(edge) + side;
  if (side == 0) return edge;
  return type == f32 ? std::nextafter(static_cast<float>(edge), side * HUGE_VALF)
                     : std::nextafter(edge, side * HUGE_VAL);
}

values probes(const numpy_answer& known, const std::vector<double>& edges) {
  const std::int64_t step = edges.size() > 1 << 17 ? 251 : 1;
  values result;
  for (std::int64_t index = 0; index < known.bins + step; index += step) {
    for (const int side : {-1, 0, 1}) {
      const value probe = neighbour(known.type, edges[std::min(index, known.bins)], side);
      result.push_back(known.automatic ? std::clamp<value>(probe, edges.front(), edges.back()) : probe);
    }
  }
  return result;
}

std::vector<double> edges_of(const numpy_answer& known) {
  const bool in_f32 = known.automatic && known.type == f32;
  const auto end = [&](double given) -> double { return in_f32 ? static_cast<float>(given) : given; };
  return histogram_edges(known.type, {end(known.low), end(known.high), in_f32}, known.bins);
}

TEST(even_edges, are_numpys_to_the_bit) {
  for (const numpy_answer& known : numpy_answers) {
    const std::vector<double> edges = edges_of(known);
    const std::span bits(reinterpret_cast<const std::uint64_t*>(edges.data()), edges.size());
    EXPECT_EQ(digest(bits), known.edges_digest)
        << message(known.type, " ", known.low, " to ", known.high, " in ", known.bins, known.automatic ? " found" : "");
  }
  EXPECT_EQ(histogram_edges(i32, {3, 3}, 2), (std::vector{2.5, 3.0, 3.5}));
}

class histogram_answers : public suite {
 protected:
  /// With copies of the items, each count is that many times as large.
  void expect(histogram_case job, const values& items, const values& counts) {
    job.bins = std::ssize(counts);
    job.fill = listed(items);
    for (const std::int64_t copies : copy_counts) {
      values scaled = counts;
      for (value& count : scaled) count *= copies;
      job.extents = {copies * std::ssize(items)};
      run(trial_of(job).expecting(1, scaled));
    }
  }

  static histogram_case even(dtype type, std::optional<bin_range> range) { return {type, {}, 0, range}; }

  static histogram_case on_edges(dtype type, dtype edge_type, const values& edges) {
    return {.type = type, .extents = {}, .bins = 0, .edge_type = edge_type, .edges = listed(edges)};
  }
};

TEST_P(histogram_answers, on_and_beside_every_edge) {
  for (const numpy_answer& known : numpy_answers) {
    if (known.bins == max_bins && variant() != "tuned") continue;
    const values items = probes(known, edges_of(known));
    const auto range = known.automatic ? std::nullopt : std::optional(bin_range{known.low, known.high});
    trial job = trial_of(histogram_case{known.type, {std::ssize(items)}, known.bins, range, listed(items)});
    job.inspections.emplace_back([&](const call_site& host) {
      const std::span counts(static_cast<const std::uint64_t*>(host.arrays[1].data()), known.bins);
      return digest(counts) == known.counts_digest ? "" : "the counts are the reference's, but not NumPy's";
    });
    run(job);
  }
}

TEST_P(histogram_answers, even_bins) {
  for (const dtype type : all_dtypes) {
    expect(even(type, bin_range{0, 12}), {0, 1, 5, 6, 11, 12, 13}, {2, 0, 1, 1, 0, 0, 2});
  }
  for (const dtype type : {u8, i64, f32, f64}) expect(even(type, bin_range{0, 4}), {0, 1, 2, 3, 4}, {1, 1, 1, 2});
  expect(even(i8, bin_range{-128, 128}), {-128, -1, 0, 127}, {1, 1, 1, 1});
  expect(even(f64, bin_range{0.9, 1.1}), {1}, {0, 0, 0, 0, 0, 1, 0, 0, 0, 0});
  expect(even(f32, bin_range{0, 1}), {nan, -0.0, infinity, -infinity, 1}, {1, 1});
  expect(even(i32, bin_range{5, 5}), {4, 5, 6}, {0, 1});
}

TEST_P(histogram_answers, automatic_range) {
  expect(even(f32, {}), {nan, 1, 2, 4}, {1, 1, 1});
  expect(even(f64, {}), {nan}, {0, 0});
  expect(even(u16, {}), {9}, {0, 1, 0});
  expect(even(i8, {}), {-128, 127, 0}, {1, 2});
}

LANEWISE_RUN_ON(histogram_answers, targets_of({"histogram"}));

class shipped_histogram_answers : public histogram_answers {};

TEST_P(shipped_histogram_answers, given_edges) {
  for (const dtype type : {u8, i32, f32}) {
    expect(on_edges(type, type, {1, 2, 2, 5, 5}), {0, 1, 2, 3, 5, 6}, {1, 0, 2, 1});
  }
  expect(on_edges(f64, f64, {-infinity, 0, infinity}), {-infinity, -1, -0.0, infinity, nan}, {2, 2});
  expect(on_edges(i16, f64, {-0.5, 0.5, 1e9}), {-1, 0, 1, 32767}, {1, 2});
  expect(on_edges(f32, f64, {0, 0.1, 0.7, 1}), {0.1F, 0.7F}, {0, 2, 0});  // As f64, one is above and one below.
  // Neighbours here are one f64.
  for (const auto& [type, base] : {std::pair{i64, 0x1p53L}, {i64, -0x1p62L}, {u64, 0x1p64L - 8}}) {
    expect(on_edges(type, type, {base, base + 1, base + 2, base + 3}),
           {base - 1, base, base + 1, base + 1, base + 3, base + 4}, {1, 2, 1});
  }
}

TEST_P(shipped_histogram_answers, weights) {
  for (const dtype weight_type : {f32, f64}) {
    histogram_case job = even(f32, bin_range{0, 3});
    job.weight_type = weight_type;
    job.weights = listed({0x1p24, 1, -0.25, nan, infinity});  // Sums are f64, and weights outside do not count.
    expect(job, {0, 0.5, 3, 4, nan}, {0x1p24 + 1, 0, -0.25});
  }
}

LANEWISE_RUN_ON(shipped_histogram_answers, shipped(targets_of({"histogram"})));

}  // namespace
}  // namespace lanewise::tests
