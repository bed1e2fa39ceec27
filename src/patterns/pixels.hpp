// The item types of an image, and how a sum becomes one.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/dtype.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::patterns {

constexpr bool is_pixel_type(dtype type) {
  return type == dtype::u8 || type == dtype::u16 || type == dtype::f32 || type == dtype::f64;
}

/// Calls `function(T{})` for u8, u16, f32 or f64.
template <class Function>
decltype(auto) with_pixel_type(dtype type, Function&& function) {
  if (type == dtype::u8) return function(std::uint8_t{});
  if (type == dtype::u16) return function(std::uint16_t{});
  if (type == dtype::f32) return function(float{});
  return function(double{});
}

/// Calls `function(Sum{})` for the type that sums are made in.
template <class Function>
decltype(auto) with_sum_type(dtype in, dtype out, Function&& function) {
  if (in == dtype::f64 || out == dtype::f64) return function(double{});
  return function(float{});
}

/// An integer is rounded to nearest, ties to even. One that does not fit becomes the nearest that does, NaN becomes 0,
/// and both add one to `clipped`.
template <class Out, class Sum, class Count>
LANEWISE_HOST_DEVICE Out to_pixel(Sum sum, Count& clipped) {
  if constexpr (std::is_floating_point_v<Out>) {
    return static_cast<Out>(sum);
  } else {
    constexpr Sum most = (1 << 8 * sizeof(Out)) - 1;
    clipped += !(sum >= Sum{-0.5} && sum < most + Sum{0.5});
    return static_cast<Out>(detail::round_small(detail::smaller(detail::larger(Sum{0}, sum), most)));
  }
}

}  // namespace lanewise::patterns
