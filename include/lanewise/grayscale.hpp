// Colour to grey: a weighted sum of red, green and blue. See docs/grayscale.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace lanewise {

struct grayscale_options {
  std::array<double, 3> weights{0.299, 0.587, 0.114};  ///< Of red, green and blue. These are ITU-R BT.601's.
  any_view clipped{};  ///< One i64 or u64 on the device. It is set to how many results did not fit in `out`'s type.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// The last axis of `in` holds red, green, blue and perhaps alpha. `out` has the other axes, and alpha is dropped; or
/// for four channels a last axis of two, grey and alpha. Both have any strides, and do not overlap. Each is u8, u16,
/// f32 or f64, and values are not scaled between types. Integer results are rounded to nearest and saturate.
void grayscale(const context& ctx, const any_const_view& in, const any_view& out,
               const grayscale_options& options = {});

/// The `.workspace` that the same call to `grayscale` needs.
std::size_t grayscale_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                      const grayscale_options& options = {});

}  // namespace lanewise
