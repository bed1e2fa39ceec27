#include <omp.h>

#include <lanewise/detail/host_device.hpp>

#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bin_range automatic_range(const items& values) {
  bin_range range{infinity, -infinity, values.type == dtype::f32};
  std::mutex mutex;
  for_pieces(values.size, chunk, [&](std::int64_t first, std::int64_t count) {
    double low = infinity;
    double high = -infinity;
    for (const double value : values.part(first, count).reals()) {
      low = std::min(low, value);  // Both keep their first argument when the second is NaN.
      high = std::max(high, value);
    }
    const std::scoped_lock lock(mutex);
    range.low = std::min(range.low, low);
    range.high = std::max(range.high, high);
  });
  return range.low <= range.high ? range : bin_range{0, 1};
}

/// Gives each thread a slice of the values and bins of its own, then adds those up.
template <class Count, class Fill>
std::vector<Count> sum_slices(std::int64_t size, std::int64_t bins, Fill fill) {
  const std::int64_t step = std::max({detail::divide_up(size, omp_get_max_threads()), bins, chunk});
  std::vector<Count> total;
  std::mutex mutex;
  for_pieces(size, step, [&](std::int64_t first, std::int64_t count) {
    std::vector<Count> own(bins);
    fill(first, count, own);
    const std::scoped_lock lock(mutex);
    if (total.empty()) return total.swap(own);
    for (std::int64_t bin = 0; bin < bins; ++bin) total[bin] += own[bin];
  });
  total.resize(bins);
  return total;
}

template <class Count>
std::vector<Count> reference_bins(const items& values, const items* weights, std::int64_t bins,
                                  const histogram_options& options) {
  return sum_slices<Count>(values.size, bins, [&](std::int64_t first, std::int64_t count, std::vector<Count>& own) {
    histogram(serial_context(), values.part(first, count).view(), own,
              {.range = options.range,
               .edges = options.edges,
               .weights = weights != nullptr ? weights->part(first, count).view() : any_const_view{},
               .variant = "reference"});
  });
}

/// The reference's search takes seconds on a billion values. This tries a guess on the listed edges first.
std::vector<std::uint64_t> count_on_listed_edges(const items& values, std::int64_t bins, const bin_range& range) {
  const std::vector<double> edges = histogram_edges(values.type, range, bins);
  const double scale = bins / (edges.back() - edges.front());
  const auto fill = [&](std::int64_t first, std::int64_t count, std::vector<std::uint64_t>& own) {
    for (std::int64_t done = 0; done < count; done += chunk) {
      for (const double value : values.part(first + done, std::min(chunk, count - done)).reals()) {
        if (!(value >= edges.front() && value <= edges.back())) continue;
        auto bin = static_cast<std::int64_t>(std::min<double>(bins - 1, (value - edges.front()) * scale));
        if (value < edges[bin] || value >= edges[bin + 1]) {
          bin = std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1;
        }
        ++own[bin];
      }
    }
  };
  return sum_slices<std::uint64_t>(values.size, bins, fill);
}

void check_counts(const items& values, const items& counts, const histogram_options& options, findings& found) {
  constexpr std::int64_t many_values = 1 << 22;
  const std::vector<std::uint64_t> expected =
      options.range && values.size > many_values ? count_on_listed_edges(values, counts.size, *options.range)
                                                 : reference_bins<std::uint64_t>(values, nullptr, counts.size, options);
  found.compare(counts, {reinterpret_cast<const std::byte*>(expected.data()), counts.type, counts.size}, 0);
}

void check_weight_sums(const items& values, const items& sums, const histogram_options& options, findings& found) {
  const dense_items weights(options.weights);
  std::vector<double> sizes = weights.reals();
  bool whole = true;
  for (double& size : sizes) {
    size = std::isfinite(size) ? std::abs(size) : 0;
    whole = whole && size == std::trunc(size);
  }
  const items absolute{reinterpret_cast<const std::byte*>(sizes.data()), dtype::f64, weights.size};
  const std::vector<double> expected = reference_bins<double>(values, &weights, sums.size, options);
  const std::vector<double> magnitudes = reference_bins<double>(values, &absolute, sums.size, options);
  const std::vector<double> actual = sums.reals();
  // Atomics may add a bin's weights one by one, and the reference rounds as often.
  const double depth = 2.0 * values.size;
  double worst = 0;
  for (std::int64_t bin = 0; bin < sums.size; ++bin) {
    fine_sum sum;
    sum.add(expected[bin]);
    sum.magnitude = magnitudes[bin];
    sum.whole = whole;
    worst = std::max(worst, found.compare_sum(actual[bin], dtype::f64, sum, depth, bin));
  }
  found.note_error(worst);
}

}  // namespace

verdict check_histogram(const any_const_view& values, const any_const_view& counts, const histogram_options& options) {
  const dense_items in(values);
  histogram_options settled = options;
  if (!options.range && !options.edges.given()) settled.range = automatic_range(in);
  findings found("counts");
  (options.weights.given() ? check_weight_sums : check_counts)(in, dense_items(counts), settled, found);
  return found.result();
}

}  // namespace lanewise::workloads
