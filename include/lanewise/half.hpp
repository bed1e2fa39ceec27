// The two 16-bit floats, with the bits of CUDA's __half and __nv_bfloat16 but no CUDA header.
#pragma once

#include <lanewise/detail/narrow_floats.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise {

/// IEEE binary16: 11 significant bits, up to 65,504. Arithmetic on it is done in float.
struct half {
  std::uint16_t bits;

  half() = default;

  /// Rounds once, to the nearest and ties to even.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  LANEWISE_HOST_DEVICE explicit half(Number value) : bits(detail::half_bits(detail::sticky_float(value))) {}

  LANEWISE_HOST_DEVICE operator float() const { return detail::half_value(bits); }
};

/// The upper half of a float: 8 significant bits, and a float's range. Arithmetic on it is done in float.
struct bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;

  /// Rounds once, to the nearest and ties to even.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  LANEWISE_HOST_DEVICE explicit bfloat16(Number value) : bits(detail::bfloat16_bits(detail::sticky_float(value))) {}

  LANEWISE_HOST_DEVICE operator float() const { return detail::bit_copy<float>(std::uint32_t{bits} << 16); }
};

template <class T>
concept narrow_float = std::is_same_v<std::remove_cv_t<T>, half> || std::is_same_v<std::remove_cv_t<T>, bfloat16>;

}  // namespace lanewise
