// Histogram: how many values fall in each bin, on NumPy's edges. See docs/histogram.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lanewise {

inline constexpr std::int64_t max_bins = std::int64_t{1} << 24;

/// The outer edges of even bins. Equal ends are moved apart by 0.5 each way, as in NumPy.
struct bin_range {
  double low = 0;
  double high = 0;
  /// Whether edges for f32 values are spaced in f32 arithmetic. NumPy does that when the ends are f32 themselves, as
  /// they are in an automatic range; otherwise it spaces them in f64 and rounds each.
  bool f32_arithmetic = false;
};

struct histogram_options {
  /// Even bins. With neither this nor `edges`, the call finds `histogram_range` first, and so it waits.
  std::optional<bin_range> range{};
  /// One more than there are bins, on the device, as f64 or in the type of the values. They must not decrease:
  /// `validate_edges` checks that.
  any_const_view edges{};
  /// One f32 or f64 for each value, in the same shape.
  any_const_view weights{};
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Overwrites `counts`, a dense i64 or u64 array whose size is the number of bins, from 1 to `max_bins`. A bin holds
/// its left edge, and the last holds its right edge too. NaN and values outside the edges are not counted.
///
/// With weights, `counts` is f64 and gets their sums, whose rounding may vary from run to run.
void histogram(const context& ctx, const any_const_view& values, const any_view& counts,
               const histogram_options& options = {});

/// The `.workspace` that the same call to `histogram` needs.
std::size_t histogram_workspace_bytes(const context& ctx, const any_const_view& values, const any_view& counts,
                                      const histogram_options& options = {});

/// The least and greatest value, skipping NaN; 0 to 1 if there is none. Waits. Throws value_error on an infinity.
bin_range histogram_range(const context& ctx, const any_const_view& values);

/// The `bins + 1` edges on which `histogram` counts values of this type.
std::vector<double> histogram_edges(dtype type, const bin_range& range, std::int64_t bins);

/// Waits, and throws value_error with the position if an edge is NaN or less than the one before it.
void validate_edges(const context& ctx, const any_const_view& edges);

}  // namespace lanewise
