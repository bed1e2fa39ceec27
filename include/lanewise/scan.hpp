// Scan: running sums, minima or maxima. See docs/scan.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/operation.hpp>
#include <lanewise/segments.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace lanewise {

struct scan_options {
  lanewise::op op = lanewise::op::sum;
  std::optional<int> axis{};  ///< Negative counts from the last. None means the whole array, last index fastest.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
  /// In place of an axis: offsets, as segments.hpp describes. The scan starts afresh at each, and `out` must be dense.
  any_const_view segments{};
};

/// out[i] combines in[0] to in[i]. `out` has as many items as `in`, and with an axis the same shape. Any strides work,
/// and `out` may be `in` itself.
///
/// A sum accumulates in the type of `out`: that of `in`, a 64-bit integer for integers, or f64 for f32. Integers wrap.
/// Float sums repeat bit for bit on one device model, but round differently on another, and with another variant, block
/// size or tile. min and max keep the type, and stay NaN from the first NaN on.
void inclusive_scan(const context& ctx, const any_const_view& in, const any_view& out,
                    const scan_options& options = {});

/// out[i] combines in[0] to in[i - 1]. out[0] is 0 for sum, the type's highest value (infinity for floats) for min,
/// and its lowest for max.
void exclusive_scan(const context& ctx, const any_const_view& in, const any_view& out,
                    const scan_options& options = {});

/// The `.workspace` that either scan needs for the same arguments.
std::size_t scan_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                 const scan_options& options = {});

}  // namespace lanewise
