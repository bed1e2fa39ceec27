// From a dtype to the C++ type that a template is instantiated with.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstdint>

namespace lanewise::detail {

/// Those that every array pattern takes: not f16, bf16 and the complex ones.
inline constexpr dtype all_dtypes[] = {dtype::u8,  dtype::i8,  dtype::u16, dtype::i16, dtype::u32,
                                       dtype::i32, dtype::u64, dtype::i64, dtype::f32, dtype::f64};

constexpr bool is_float(dtype type) { return type == dtype::f32 || type == dtype::f64; }

constexpr bool is_narrow_float(dtype type) { return type == dtype::f16 || type == dtype::bf16; }

constexpr bool is_complex(dtype type) { return type == dtype::c64 || type == dtype::c128; }

/// Whether only some patterns take the type.
constexpr bool is_special(dtype type) { return is_narrow_float(type) || is_complex(type); }

/// Throws type_error: `subject` has such a type, where it is not taken.
[[noreturn]] void throw_special_type(std::string_view subject, dtype type);

constexpr bool is_signed_integer(dtype type) {
  return type == dtype::i8 || type == dtype::i16 || type == dtype::i32 || type == dtype::i64;
}

/// Calls `function(T{})` for the type itself, which is one of `all_dtypes`.
template <class Function>
decltype(auto) with_type(dtype type, Function&& function) {
  switch (type) {
    case dtype::u8: return function(std::uint8_t{});
    case dtype::i8: return function(std::int8_t{});
    case dtype::u16: return function(std::uint16_t{});
    case dtype::i16: return function(std::int16_t{});
    case dtype::u32: return function(std::uint32_t{});
    case dtype::i32: return function(std::int32_t{});
    case dtype::u64: return function(std::uint64_t{});
    case dtype::i64: return function(std::int64_t{});
    case dtype::f32: return function(float{});
    case dtype::f64: return function(double{});
    case dtype::f16:
    case dtype::bf16:
    case dtype::c64:
    case dtype::c128: break;
  }
  throw_special_type("an array", type);
}

/// The same, with f16 and bf16.
template <class Function>
decltype(auto) with_any_type(dtype type, Function&& function) {
  if (type == dtype::f16) return function(half{});
  if (type == dtype::bf16) return function(bfloat16{});
  return with_type(type, function);
}

/// The same for a type that is f32, f64, f16 or bf16.
template <class Function>
decltype(auto) with_any_float(dtype type, Function&& function) {
  if (type == dtype::f16) return function(half{});
  if (type == dtype::bf16) return function(bfloat16{});
  if (type == dtype::f32) return function(float{});
  return function(double{});
}

/// Calls `function(T{})` for the unsigned integer of that many bytes: for code that only moves bits.
template <class Function>
decltype(auto) with_width(int bytes, Function&& function) {
  if (bytes == 1) return function(std::uint8_t{});
  if (bytes == 2) return function(std::uint16_t{});
  if (bytes == 4) return function(std::uint32_t{});
  return function(std::uint64_t{});
}

/// Floats as themselves and integers as unsigned: for kernels that signed and unsigned types share.
template <class Function>
decltype(auto) with_unsigned_or_float(dtype type, Function&& function) {
  if (type == dtype::f32) return function(float{});
  if (type == dtype::f64) return function(double{});
  return with_width(size_of(type), function);
}

}  // namespace lanewise::detail
