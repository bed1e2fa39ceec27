// The value and index types of sparse matrices, for CPU code and kernels alike.
#pragma once

#include <lanewise/detail/host_device.hpp>
#include <lanewise/dtype.hpp>

#include <cstdint>

namespace lanewise::patterns {

/// Laid out as std::complex is. Its product is the plain formula, which does not rescue infinities.
template <class Real>
struct alignas(2 * sizeof(Real)) complex_value {
  Real real;
  Real imaginary;

  LANEWISE_HOST_DEVICE friend complex_value operator+(const complex_value& a, const complex_value& b) {
    return {a.real + b.real, a.imaginary + b.imaginary};
  }

  LANEWISE_HOST_DEVICE friend complex_value operator-(const complex_value& a, const complex_value& b) {
    return {a.real - b.real, a.imaginary - b.imaginary};
  }

  LANEWISE_HOST_DEVICE friend complex_value operator*(const complex_value& a, const complex_value& b) {
    return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
  }

  LANEWISE_HOST_DEVICE complex_value& operator+=(const complex_value& other) { return *this = *this + other; }
};

template <class T>
inline constexpr bool is_complex_value = false;

template <class Real>
inline constexpr bool is_complex_value<complex_value<Real>> = true;

/// A real T drops the imaginary part.
template <class T>
LANEWISE_HOST_DEVICE T value_of(double real, double imaginary) {
  if constexpr (is_complex_value<T>) {
    return {static_cast<decltype(T::real)>(real), static_cast<decltype(T::real)>(imaginary)};
  } else {
    return static_cast<T>(real);
  }
}

inline constexpr dtype sparse_value_types[] = {dtype::f32, dtype::f64, dtype::c64, dtype::c128};

/// Calls `function(T{})` for one of `sparse_value_types`.
template <class Function>
decltype(auto) with_value_type(dtype type, Function&& function) {
  if (type == dtype::f32) return function(float{});
  if (type == dtype::f64) return function(double{});
  if (type == dtype::c64) return function(complex_value<float>{});
  return function(complex_value<double>{});
}

/// The same for i32 or i64.
template <class Function>
decltype(auto) with_index_type(dtype type, Function&& function) {
  if (type == dtype::i32) return function(std::int32_t{});
  return function(std::int64_t{});
}

}  // namespace lanewise::patterns
