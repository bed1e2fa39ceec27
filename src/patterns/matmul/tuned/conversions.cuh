// What a copy of an operand makes of each item.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/half.hpp>

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/tuned/split.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

using detail::bit_copy;

/// A conversion has the types `in` and `out`, and makes `parts` items of each. This one is also a plain copy.
template <class In, class Out>
struct rounded {
  using in = In;
  using out = Out;
  static constexpr int parts = 1;

  __device__ static void convert(In item, int /*exponent*/, Out (&to)[1]) {
    if constexpr (std::is_same_v<In, Out>) {
      to[0] = item;
    } else {
      to[0] = Out(static_cast<float>(item));
    }
  }
};

/// To the nearest: the tensor cores would cut the low bits off, which biases every product towards zero.
struct rounded_to_tf32 : rounded<float, float> {
  __device__ static void convert(float item, int /*exponent*/, float (&to)[1]) {
    const auto bits = bit_copy<std::uint32_t>(item);
    const std::uint32_t size = bits & 0x7fff'ffff;
    const std::uint32_t nearest = size < 0x7f7f'f000 ? bits + 0xfff + (bits >> 13 & 1) : bits;
    to[0] = bit_copy<float>((size > 0x7f80'0000 ? 0x7fc0'0000 : nearest) & ~0x1fffU);
  }
};

struct split_in_halves {
  using in = float;
  using out = half;
  static constexpr int parts = 2;

  __device__ static void convert(float item, int exponent, half (&to)[2]) {
    // In two steps, since 2 to the exponent may be past the range of f32.
    const auto power = [](int of) { return bit_copy<float>((127 + of) << 23); };
    const float scaled = item * power(exponent >> 1) * power(exponent - (exponent >> 1));
    to[0] = half(scaled);
    to[1] = half((scaled - static_cast<float>(to[0])) * low_part_scale);
  }
};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
