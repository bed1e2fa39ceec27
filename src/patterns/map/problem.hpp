// A sum or a product of two arrays, as its variants get it.
#pragma once

#include <lanewise/detail/map_layout.hpp>

#include "runtime/types.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::map {

/// Which of the two it is, is a value and not a type: memory sets the pace, and there are half as many kernels.
struct arithmetic {
  bool multiplies;

  /// For floats and unsigned integers. A float has so many more digits than f16 and bf16 that its rounding never shows.
  template <class T>
  LANEWISE_HOST_DEVICE T operator()(T a, T b) const {
    // A narrow integer would become an int, whose overflow is undefined.
    using wide = std::conditional_t<narrow_float<T>, float, decltype(T{} + 0U)>;
    const wide x = a;
    const wide y = b;
    return static_cast<T>(multiplies ? x * y : x + y);
  }
};

struct problem : map_shape {
  arithmetic function;
  dtype type;
  placed<const void> a;
  placed<const void> b;
  placed<void> out;  ///< Apart from each input, or the very same items.
  rung_options rung;

  /// Calls `body(a, b, out)` with typed arrays. Integers wrap, so the signed ones are taken as unsigned.
  template <class Body>
  void with_arrays(const Body& body) const {
    const auto typed = [&]<class T>(T) { body(a.as<const T>(), b.as<const T>(), out.as<T>()); };
    is_float(type) || is_narrow_float(type) ? with_any_float(type, typed) : with_width(size_of(type), typed);
  }
};

}  // namespace lanewise::patterns::map
