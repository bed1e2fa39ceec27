// Conversions for <lanewise/half.hpp>. The CPU's give the GPU's bits, NaN payloads aside, and have no branch that
// would stop a loop from being vectorised.
#pragma once

#include <lanewise/detail/bits.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::detail {

/// A float that rounds to 16 bits as `value` would: where digits are lost its last bit is set, so it is never a tie.
template <class Number>
LANEWISE_HOST_DEVICE float sticky_float(Number value) {
  if constexpr (std::is_same_v<Number, float>) {
    return value;
  } else {
    const auto exact = static_cast<double>(value);
    const auto nearest = static_cast<float>(exact);
    if (nearest == exact || exact != exact) return nearest;
    const bool went_outwards = exact > 0 ? nearest > exact : nearest < exact;
    return bit_copy<float>((bit_copy<std::uint32_t>(nearest) - (went_outwards ? 1 : 0)) | 1);
  }
}

LANEWISE_HOST_DEVICE inline std::uint16_t half_bits(float value) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  const auto bits = bit_copy<std::uint32_t>(value);
  const std::uint32_t size = bits & 0x7fff'ffff;
  // A float near 0.5 has the spacing of the subnormal halves, so the addition does their rounding.
  const std::uint32_t subnormal = bit_copy<std::uint32_t>(bit_copy<float>(size) + 0.5F) - 0x3f00'0000;
  const std::uint32_t normal = (size - 0x3800'0000 + 0xfff + (size >> 13 & 1)) >> 13;
  const std::uint32_t finite = size < 0x3880'0000 ? subnormal : normal;
  const std::uint32_t special = size > 0x7f80'0000 ? 0x7e00 : 0x7c00;
  return static_cast<std::uint16_t>((size < 0x4780'0000 ? finite : special) | (bits >> 16 & 0x8000));
#endif
}

LANEWISE_HOST_DEVICE inline float half_value(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  const std::uint32_t size = bits & 0x7fffU;
  const auto subnormal = bit_copy<std::uint32_t>(bit_copy<float>(0x3f00'0000 + size) - 0.5F);
  const std::uint32_t normal = (size << 13) + (size < 0x7c00 ? 0x3800'0000 : 0x7000'0000);
  return bit_copy<float>((size < 0x400 ? subnormal : normal) | (bits & 0x8000U) << 16);
#endif
}

LANEWISE_HOST_DEVICE inline std::uint16_t bfloat16_bits(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  std::uint16_t bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  const auto bits = bit_copy<std::uint32_t>(value);
  const bool is_nan = (bits & 0x7fff'ffff) > 0x7f80'0000;
  return static_cast<std::uint16_t>(is_nan ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
#endif
}

}  // namespace lanewise::detail
