// Half precision: conversions, arithmetic and comparisons, singly and in pairs. Each result is rounded once.
#pragma once

#include <type_traits>

struct __half {
  _Float16 value;

  __half() = default;
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  __half(T number) : value(static_cast<_Float16>(static_cast<double>(number))) {}
  operator float() const { return value; }
};

struct alignas(4) __half2 {
  __half x, y;
};

using half = __half;
using half2 = __half2;

inline __half __float2half(float number) { return number; }
inline __half __float2half_rn(float number) { return number; }
inline __half __double2half(double number) { return number; }
inline __half __int2half_rn(int number) { return number; }
inline float __half2float(__half number) { return number; }
inline int __half2int_rn(__half number) { return __float2int_rn(number); }
inline int __half2int_rz(__half number) { return __float2int_rz(number); }
inline unsigned short __half_as_ushort(__half number) { return __builtin_bit_cast(unsigned short, number); }
inline short __half_as_short(__half number) { return __builtin_bit_cast(short, number); }
inline __half __ushort_as_half(unsigned short bits) { return __builtin_bit_cast(__half, bits); }
inline __half __short_as_half(short bits) { return __builtin_bit_cast(__half, bits); }

inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __halves2half2(__half low, __half high) { return {low, high}; }
inline __half2 __half2half2(__half both) { return {both, both}; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float2half2_rn(float both) { return {both, both}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half __low2half(__half2 pair) { return pair.x; }
inline __half __high2half(__half2 pair) { return pair.y; }
inline float __low2float(__half2 pair) { return pair.x; }
inline float __high2float(__half2 pair) { return pair.y; }

#define LANEWISE_SIM_HALF_OPERATION(name, pair_name, sign)                                                      \
  inline __half name(__half one, __half other) { return float(one) sign float(other); }                         \
  inline __half2 pair_name(__half2 one, __half2 other) { return {name(one.x, other.x), name(one.y, other.y)}; } \
  inline __half operator sign(__half one, __half other) { return name(one, other); }                            \
  inline __half2 operator sign(__half2 one, __half2 other) { return pair_name(one, other); }                    \
  inline __half& operator sign## = (__half & one, __half other) {                                               \
    const __half result = name(one, other);                                                                     \
    return one = result;                                                                                        \
  }                                                                                                             \
  inline __half2& operator sign## = (__half2 & one, __half2 other) {                                            \
    const __half2 result = pair_name(one, other);                                                               \
    return one = result;                                                                                        \
  }
LANEWISE_SIM_HALF_OPERATION(__hadd, __hadd2, +)
LANEWISE_SIM_HALF_OPERATION(__hsub, __hsub2, -)
LANEWISE_SIM_HALF_OPERATION(__hmul, __hmul2, *)
LANEWISE_SIM_HALF_OPERATION(__hdiv, __h2div, /)
#undef LANEWISE_SIM_HALF_OPERATION

#define LANEWISE_SIM_HALF_FUNCTION(name, pair_name, in_float)           \
  inline __half name(__half number) { return in_float(float(number)); } \
  inline __half2 pair_name(__half2 pair) { return {name(pair.x), name(pair.y)}; }
LANEWISE_SIM_HALF_FUNCTION(__hneg, __hneg2, -)
LANEWISE_SIM_HALF_FUNCTION(__habs, __habs2, fabsf)
LANEWISE_SIM_HALF_FUNCTION(hsqrt, h2sqrt, sqrtf)
LANEWISE_SIM_HALF_FUNCTION(hrsqrt, h2rsqrt, rsqrtf)
LANEWISE_SIM_HALF_FUNCTION(hrcp, h2rcp, 1 /)
LANEWISE_SIM_HALF_FUNCTION(hexp, h2exp, expf)
LANEWISE_SIM_HALF_FUNCTION(hlog, h2log, logf)
#undef LANEWISE_SIM_HALF_FUNCTION

// Shuffles apply `+` to what they move, so these keep it a half.
inline __half operator+(__half number) { return number; }
inline __half2 operator+(__half2 pair) { return pair; }

inline __half2 operator-(__half2 pair) { return __hneg2(pair); }
inline __half operator-(__half number) { return __hneg(number); }
inline __half __hfma(__half x, __half y, __half z) { return double(x) * double(y) + double(z); }
inline __half2 __hfma2(__half2 x, __half2 y, __half2 z) { return {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)}; }
inline __half __hmin(__half one, __half other) { return fminf(one, other); }
inline __half __hmax(__half one, __half other) { return fmaxf(one, other); }
inline bool __heq(__half one, __half other) { return one == other; }
inline bool __hlt(__half one, __half other) { return one < other; }
inline bool __hle(__half one, __half other) { return one <= other; }
inline bool __hgt(__half one, __half other) { return one > other; }
inline bool __hge(__half one, __half other) { return one >= other; }
inline bool __hne(__half one, __half other) { return one < other || one > other; }
inline bool __hisnan(__half number) { return isnan(float(number)); }

LANEWISE_SIM_UNWATCHED inline __half atomicAdd(__half* address, __half value) {
  lanewise::sim::begin_atomic(address, sizeof(__half));
  __half old;
  old.value = address->value;
  address->value += value.value;
  return old;
}
