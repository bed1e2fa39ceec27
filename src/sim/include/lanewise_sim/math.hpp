// The mathematics that CUDA adds to <math.h>. Its fast, approximate functions are the host's accurate ones here.
#pragma once

#include <math.h>

#include <lanewise_sim/machine.hpp>

#include <limits>

#define LANEWISE_SIM_EXTREMES(result, left, right)                              \
  inline result min(left one, right other) {                                    \
    return static_cast<result>(other) < static_cast<result>(one) ? other : one; \
  }                                                                             \
  inline result max(left one, right other) {                                    \
    return static_cast<result>(one) < static_cast<result>(other) ? other : one; \
  }
#define LANEWISE_SIM_EXTREMES_OF(item)                               \
  LANEWISE_SIM_EXTREMES(item, item, item)                            \
  LANEWISE_SIM_EXTREMES(unsigned item, unsigned item, unsigned item) \
  LANEWISE_SIM_EXTREMES(unsigned item, item, unsigned item)          \
  LANEWISE_SIM_EXTREMES(unsigned item, unsigned item, item)
LANEWISE_SIM_EXTREMES_OF(int)
LANEWISE_SIM_EXTREMES_OF(long)
LANEWISE_SIM_EXTREMES_OF(long long)
#undef LANEWISE_SIM_EXTREMES_OF
#undef LANEWISE_SIM_EXTREMES

inline float min(float one, float other) { return fminf(one, other); }
inline float max(float one, float other) { return fmaxf(one, other); }
inline double min(double one, double other) { return fmin(one, other); }
inline double max(double one, double other) { return fmax(one, other); }
inline double min(float one, double other) { return fmin(one, other); }
inline double max(float one, double other) { return fmax(one, other); }
inline double min(double one, float other) { return fmin(one, other); }
inline double max(double one, float other) { return fmax(one, other); }
inline unsigned umin(unsigned one, unsigned other) { return min(one, other); }
inline unsigned umax(unsigned one, unsigned other) { return max(one, other); }
inline long long llmin(long long one, long long other) { return min(one, other); }
inline long long llmax(long long one, long long other) { return max(one, other); }
inline unsigned long long ullmin(unsigned long long one, unsigned long long other) { return min(one, other); }
inline unsigned long long ullmax(unsigned long long one, unsigned long long other) { return max(one, other); }

// Some releases of the C library declare some of these, so they must be C functions that do not throw.
extern "C" {
inline float __expf(float x) noexcept { return expf(x); }
inline float __exp10f(float x) noexcept { return exp10f(x); }
inline float __logf(float x) noexcept { return logf(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __powf(float x, float y) noexcept { return powf(x, y); }
inline float __sinf(float x) noexcept { return sinf(x); }
inline float __cosf(float x) noexcept { return cosf(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept { *sine = sinf(x), *cosine = cosf(x); }

inline double rsqrt(double x) noexcept { return 1 / sqrt(x); }
inline float rsqrtf(float x) noexcept { return 1 / sqrt(double{x}); }

// Reducing the angle first makes the zeros exact.
inline double sinpi(double x) noexcept {
  const double turn = remainder(x, 2);
  return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1, turn) - turn : turn));
}
inline double cospi(double x) noexcept { return sinpi(0.5 - fabs(remainder(x, 2))); }
inline float sinpif(float x) noexcept { return sinpi(x); }
inline float cospif(float x) noexcept { return cospi(x); }
}

inline float rsqrt(float x) { return rsqrtf(x); }
inline void sincos(float x, float* sine, float* cosine) { __sincosf(x, sine, cosine); }
inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }
inline double rcbrt(double x) { return 1 / cbrt(x); }
inline float rcbrtf(float x) { return rcbrt(x); }
inline double rhypot(double x, double y) { return 1 / hypot(x, y); }
inline float rhypotf(float x, float y) { return rhypot(x, y); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float norm3df(float x, float y, float z) { return norm3d(x, y, z); }
inline double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return rnorm3d(x, y, z); }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
inline float normcdff(float x) { return normcdf(x); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#define LANEWISE_SIM_ARITHMETIC(prefix, item)                  \
  inline item prefix##add_rn(item x, item y) { return x + y; } \
  inline item prefix##sub_rn(item x, item y) { return x - y; } \
  inline item prefix##mul_rn(item x, item y) { return x * y; } \
  inline item prefix##div_rn(item x, item y) { return x / y; } \
  inline item prefix##rcp_rn(item x) { return 1 / x; }         \
  inline item prefix##sqrt_rn(item x) { return sqrt(x); }
LANEWISE_SIM_ARITHMETIC(__f, float)
LANEWISE_SIM_ARITHMETIC(__d, double)
#undef LANEWISE_SIM_ARITHMETIC

namespace lanewise::sim {

/// A whole number as a T. As on a GPU, one that is out of range becomes the nearest that is not, and NaN becomes 0.
template <class T>
T saturated(double whole) {
  using range = std::numeric_limits<T>;
  if constexpr (!range::is_integer) return static_cast<T>(whole);
  if (whole != whole) return 0;
  return whole <= range::min() ? range::min() : whole >= range::max() ? range::max() : static_cast<T>(whole);
}

}  // namespace lanewise::sim

#define LANEWISE_SIM_ROUNDINGS(name, from, to)                                       \
  inline to name##_rn(from x) { return lanewise::sim::saturated<to>(nearbyint(x)); } \
  inline to name##_rz(from x) { return lanewise::sim::saturated<to>(trunc(x)); }     \
  inline to name##_rd(from x) { return lanewise::sim::saturated<to>(floor(x)); }     \
  inline to name##_ru(from x) { return lanewise::sim::saturated<to>(ceil(x)); }
#define LANEWISE_SIM_CONVERSIONS(name, whole)                                 \
  LANEWISE_SIM_ROUNDINGS(__float2##name, float, whole)                        \
  LANEWISE_SIM_ROUNDINGS(__double2##name, double, whole)                      \
  inline float __##name##2float_rn(whole x) { return static_cast<float>(x); } \
  inline double __##name##2double_rn(whole x) { return static_cast<double>(x); }
LANEWISE_SIM_CONVERSIONS(int, int)
LANEWISE_SIM_CONVERSIONS(uint, unsigned)
LANEWISE_SIM_CONVERSIONS(ll, long long)
LANEWISE_SIM_CONVERSIONS(ull, unsigned long long)
#undef LANEWISE_SIM_CONVERSIONS
#undef LANEWISE_SIM_ROUNDINGS

inline float __double2float_rn(double x) { return static_cast<float>(x); }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}
