#include "patterns/select/comparisons.hpp"

#include <lanewise/select.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "runtime/types.hpp"

namespace lanewise::patterns::select {
namespace {

/// Where a value lies among the ranks of a type. A long double holds every rank, and one past each end.
struct landmarks {
  long double lowest;
  long double highest;
  long double first_at_least;  ///< The first rank whose number is at least the value.
  long double last_at_most;
  std::uint64_t turned = 0;
};

template <class T>
landmarks landmarks_of(long double value) {
  using limits = std::numeric_limits<T>;
  if constexpr (limits::is_integer) {
    return {limits::lowest(), limits::max(), std::ceil(value), std::floor(value)};
  } else {
    using bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    constexpr bits turned = std::numeric_limits<bits>::max();
    const auto rank_of = [](T number) -> long double {
      return std::bit_cast<bits>(number) ^ (std::signbit(number) ? turned : 0);
    };
    const auto rounded = static_cast<T>(value);
    return {rank_of(-limits::infinity()), rank_of(limits::infinity()), rank_of(rounded == 0 ? -T{} : rounded),
            rank_of(rounded == 0 ? T{} : rounded), turned};
  }
}

}  // namespace

range_test<std::uint64_t> range_for(dtype type, comparison where, long double value) {
  using enum comparison;
  const landmarks marks = detail::with_type(type, [&]<class T>(T) { return landmarks_of<T>(value); });
  long double low = marks.lowest;
  long double high = marks.highest;
  if (where != lt && where != le) low = std::max(low, where == gt ? marks.last_at_most + 1 : marks.first_at_least);
  if (where != gt && where != ge) high = std::min(high, where == lt ? marks.first_at_least - 1 : marks.last_at_most);
  // An empty range is what lies outside the whole type.
  if (std::isnan(value) || low > high) return {0, 0, UINT64_MAX, where != ne};
  const std::uint64_t low_bits =
      low < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(low)) : static_cast<std::uint64_t>(low);
  return {marks.turned, low_bits, static_cast<std::uint64_t>(high - low), where == ne};
}

}  // namespace lanewise::patterns::select
