// Arithmetic that must come out the same on the CPU and the GPU.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>
#include <cstring>

namespace lanewise::detail {

template <class To, class From>
LANEWISE_HOST_DEVICE To bit_copy(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// a * b + c with two roundings, never fused. Host code is compiled with -ffp-contract=off.
template <class Real>
LANEWISE_HOST_DEVICE Real multiply_then_add(Real a, Real b, Real c) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    return __fadd_rn(__fmul_rn(a, b), c);
  } else {
    return __dadd_rn(__dmul_rn(a, b), c);
  }
#else
  return a * b + c;
#endif
}

// A GPU converts between integers and floats at a quarter of the rate at which it adds, or less. These use an addition
// instead: from 2^23 (2^52 for f64) on, a float's low bits are the whole number itself.

/// The nearest whole number for 0 <= value < 2^23, and garbage, but no undefined behaviour, for anything else.
LANEWISE_HOST_DEVICE inline unsigned round_small(float value) {
  return bit_copy<std::uint32_t>(value + 0x1p23F) - 0x4b000000U;
}

LANEWISE_HOST_DEVICE inline unsigned round_small(double value) {
  return static_cast<unsigned>(bit_copy<std::uint64_t>(value + 0x1p52));
}

LANEWISE_HOST_DEVICE inline double small_to_double(std::uint32_t value) {
  return bit_copy<double>(std::uint64_t{0x4330000000000000} | value) - 0x1p52;
}

/// The upper half of the full product.
LANEWISE_HOST_DEVICE inline std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>((std::uint64_t{a} * b) >> 32);
}

LANEWISE_HOST_DEVICE inline std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64);
#endif
}

}  // namespace lanewise::detail
