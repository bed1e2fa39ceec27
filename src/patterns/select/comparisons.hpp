// Comparisons of numbers, done on their bits. What differs between the types of one width, and between the six
// comparisons, is held in values, so one kernel for each width serves them all.
#pragma once

#include <lanewise/detail/host_device.hpp>
#include <lanewise/dtype.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise {
enum class comparison : std::uint8_t;
}  // namespace lanewise

namespace lanewise::patterns::select {

/// Any comparison with a value holds for one range of numbers, or for all outside it.
template <class Bits>
struct range_test {
  Bits turned;  ///< The bits that run backwards in a negative number: all but the sign in a float, and none otherwise.
  Bits low;
  Bits span;  ///< From the lowest rank in the range to the highest. It may wrap, as signed numbers do.
  bool outside;

  /// Rises by one from each number to the next. NaNs lie beyond the infinities.
  LANEWISE_HOST_DEVICE Bits rank_of(Bits item) const {
    if constexpr (sizeof(Bits) < sizeof(float)) {
      return item;
    } else {
      return item ^ (static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(item) >> (8 * sizeof(Bits) - 1)) & turned);
    }
  }

  LANEWISE_HOST_DEVICE bool operator()(Bits item) const {
    return (static_cast<Bits>(rank_of(item) - low) <= span) != outside;
  }

  template <class Narrow>
  range_test<Narrow> narrowed() const {
    return {static_cast<Narrow>(turned), static_cast<Narrow>(low), static_cast<Narrow>(span), outside};
  }
};

/// The test for `item <where> value`, once it is narrowed to the width of `type`.
range_test<std::uint64_t> range_for(dtype type, comparison where, long double value);

/// Whether two numbers belong to one run: -0.0 equals 0.0, and all NaNs are equal.
template <class Bits>
struct same_number {
  Bits magnitude;  ///< All bits but a float's sign.
  Bits greatest;   ///< Any magnitude above this is a NaN.

  static same_number of(dtype type) {
    if (type == dtype::f32) return {static_cast<Bits>(INT32_MAX), static_cast<Bits>(0x7f80'0000)};
    if (type == dtype::f64) return {static_cast<Bits>(INT64_MAX), static_cast<Bits>(0x7ff0'0000'0000'0000)};
    return {static_cast<Bits>(UINT64_MAX), static_cast<Bits>(UINT64_MAX)};
  }

  LANEWISE_HOST_DEVICE bool operator()(Bits first, Bits second) const {
    if constexpr (sizeof(Bits) < sizeof(float)) {
      return first == second;
    } else {
      // Without short cuts, so that a CPU's loop over it is vectorised.
      const bool both_zero = ((first | second) & magnitude) == 0;
      const bool both_nan = ((first & magnitude) > greatest) & ((second & magnitude) > greatest);
      return (first == second) | both_zero | both_nan;
    }
  }
};

}  // namespace lanewise::patterns::select
