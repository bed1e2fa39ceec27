// Item types, as values.
#pragma once

#include <lanewise/half.hpp>

#include <cstdint>
#include <string_view>
#include <type_traits>

namespace lanewise {

/// Only the patterns whose pages say so take f16 and bf16, or c64 and c128, which are complex pairs of f32 and f64.
enum class dtype : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, f16, bf16, c64, c128 };

/// std::complex of float or double, or a type like it, such as cuda::std::complex. Arrays of them are aligned to a
/// whole item.
template <class T>
concept complex_number = requires(const T& value) {
  value.real();
  value.imag();
  requires std::is_same_v<typename T::value_type, float> || std::is_same_v<typename T::value_type, double>;
  requires sizeof(T) == 2 * sizeof(typename T::value_type);
};

/// The C++ types that have a dtype.
template <class T>
concept number = (std::is_integral_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> && sizeof(T) <= 8) ||
                 std::is_same_v<std::remove_cv_t<T>, float> || std::is_same_v<std::remove_cv_t<T>, double> ||
                 narrow_float<T> || complex_number<T>;

template <number T>
inline constexpr dtype dtype_of = [] {
  if (complex_number<T>) return sizeof(T) == 8 ? dtype::c64 : dtype::c128;
  if (narrow_float<T>) return std::is_same_v<std::remove_cv_t<T>, half> ? dtype::f16 : dtype::bf16;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? dtype::f32 : dtype::f64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? dtype::i8 : dtype::u8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? dtype::i16 : dtype::u16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? dtype::i32 : dtype::u32;
  return std::is_signed_v<T> ? dtype::i64 : dtype::u64;
}();

/// Bytes in one item.
int size_of(dtype type) noexcept;

/// "u8", "f32" and so on.
std::string_view name_of(dtype type) noexcept;

}  // namespace lanewise
