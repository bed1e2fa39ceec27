// For code that treats f16 and bf16 like the other item types.
#pragma once

#include <limits>
#include <type_traits>

#include "runtime/types.hpp"

namespace lanewise::detail {

inline constexpr dtype every_dtype[] = {dtype::u8,  dtype::i8,  dtype::u16, dtype::i16, dtype::u32, dtype::i32,
                                        dtype::u64, dtype::i64, dtype::f32, dtype::f64, dtype::f16, dtype::bf16};

constexpr bool is_any_float(dtype type) { return is_float(type) || is_narrow_float(type); }

/// The built-in type that holds every value of a T.
template <class T>
using built_in = std::conditional_t<narrow_float<T>, float, T>;

/// The ends of a type's finite values.
template <class T>
constexpr built_in<T> greatest_value() {
  if constexpr (narrow_float<T>) {
    return std::is_same_v<T, half> ? 0x1.ffcp15F : 0x1.fep127F;
  } else {
    return std::numeric_limits<T>::max();
  }
}

template <class T>
constexpr built_in<T> least_value() {
  if constexpr (narrow_float<T>) {
    return -greatest_value<T>();
  } else {
    return std::numeric_limits<T>::lowest();
  }
}

}  // namespace lanewise::detail
