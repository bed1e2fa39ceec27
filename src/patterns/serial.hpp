// Plain arithmetic for the serial references of reduce and scan. They share nothing with the folds that they check.
#pragma once

#include <lanewise/operation.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "runtime/types.hpp"

namespace lanewise::patterns {

/// Integers wrap, signed ones too.
template <class T>
T wrapping_add(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

/// Whether `item` replaces the `best` so far. The first NaN wins, and so does the first of equals.
template <class T>
bool replaces(op operation, T item, T best) {
  if (std::isnan(best) || std::isnan(item)) return !std::isnan(best);
  return operation == op::min || operation == op::argmin ? item < best : item > best;
}

/// Calls `function(In{}, Out{})`. A 64-bit integer sum has the same bits signed or unsigned.
template <class Function>
void with_sum_types(dtype in, dtype out, Function&& function) {
  detail::with_type(in, [&]<class In>(In item) {
    if (in == out) return function(item, item);
    return function(item, std::conditional_t<std::is_integral_v<In>, std::uint64_t, double>{});
  });
}

}  // namespace lanewise::patterns
