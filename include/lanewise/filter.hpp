// Convolution, correlation and blurs in one to three dimensions, with scipy.ndimage's borders. See docs/filter.md.
#pragma once

#include <lanewise/border.hpp>
#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace lanewise {

struct filter_options {
  lanewise::border border = border::reflect;
  double fill = 0;        ///< What lies outside, if the border is `constant`.
  bool channels = false;  ///< The last axis holds colours, which are filtered apart.
  double truncate = 4;    ///< A Gaussian is cut off this many sigmas from its centre.
  any_view clipped{};     ///< One i64 or u64 on the device. It is set to how many results did not fit in `out`'s type.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

// In all of these, `in` and `out` have one shape and any strides, and do not overlap. Each is u8, u16, f32 or f64. Sums
// are made in f64 if either is f64, and else in f32. Integer results are rounded to nearest and saturate.

/// Each result is the sum of the weights times the items under them. `weights` is in **host** memory, and is read
/// before the call returns. Its 1 to 3 axes lie along the last ones of `in`, channels aside; earlier ones are batches.
/// An item under a weight of zero is not used, so a NaN there does not spread.
void correlate(const context& ctx, const any_const_view& in, const any_const_view& weights, const any_view& out,
               const filter_options& options = {});

/// The same with the weights flipped along every axis.
void convolve(const context& ctx, const any_const_view& in, const any_const_view& weights, const any_view& out,
              const filter_options& options = {});

/// The mean of the items that are at most `radius` away along each axis, channels aside.
void box_blur(const context& ctx, const any_const_view& in, const any_view& out, int radius,
              const filter_options& options = {});

/// The same with a radius for each axis, channels aside. All but the last three must be 0.
void box_blur(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<int>& radii,
              const filter_options& options = {});

/// A Gaussian of standard deviation `sigma` along each axis, channels aside.
void gaussian_blur(const context& ctx, const any_const_view& in, const any_view& out, double sigma,
                   const filter_options& options = {});

/// The same with a sigma for each axis, channels aside. All but the last three must be 0.
void gaussian_blur(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<double>& sigmas,
                   const filter_options& options = {});

// The `.workspace` that the same call to each of them needs.

std::size_t correlate_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& weights,
                                      const any_view& out, const filter_options& options = {});
std::size_t convolve_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& weights,
                                     const any_view& out, const filter_options& options = {});
std::size_t box_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out, int radius,
                                     const filter_options& options = {});
std::size_t box_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                     const std::vector<int>& radii, const filter_options& options = {});
std::size_t gaussian_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                          double sigma, const filter_options& options = {});
std::size_t gaussian_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                          const std::vector<double>& sigmas, const filter_options& options = {});

}  // namespace lanewise
