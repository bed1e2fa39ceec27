// Plain arithmetic for the serial references of reduce and scan. They share nothing with the folds that they check.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/operation.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "patterns/segments/shares.hpp"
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

/// The sum, min or max of no items.
template <class T>
T identity_of(op operation) {
  using limits = std::numeric_limits<T>;
  if (operation == op::sum) return T{};
  if (operation == op::min) return limits::has_infinity ? limits::infinity() : limits::max();
  return limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
}

/// Whether `item` replaces the `best` so far. The first NaN wins, and so does the first of equals.
template <class T>
bool replaces(op operation, T item, T best) {
  if (std::isnan(best) || std::isnan(item)) return !std::isnan(best);
  return operation == op::min || operation == op::argmin ? item < best : item > best;
}

/// Calls `function(result, line, first, end)` for each line, or for each segment of the one line. `result` counts them.
template <class Function>
void for_each_run(const detail::lines& in, const segment_list& segments, Function&& function) {
  if (!segments.given()) {
    for (std::int64_t line = 0; line < in.count; ++line) function(line, line, 0, in.length);
  }
  for (std::int64_t segment = 0, first = 0; segment < segments.count; ++segment) {
    const std::int64_t end = detail::clamped(segments.offsets[segment + 1], first, in.length);
    function(segment, 0, first, end);
    first = end;
  }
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
