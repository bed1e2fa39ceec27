// The order of `lanewise::sort`, as comparators of unsigned words. Signed and unsigned keys share one, and so do the
// two directions.
#pragma once

#include <lanewise/detail/bits.hpp>

#include <cstdint>
#include <type_traits>

#include "runtime/types.hpp"

namespace lanewise::patterns::merge {

struct key_order {
  dtype type;
  bool descending;
};

struct as_unsigned {
  template <class Word>
  LANEWISE_HOST_DEVICE bool operator()(Word a, Word b) const {
    return a < b;
  }
};

struct as_real {
  template <class Word>
  LANEWISE_HOST_DEVICE bool operator()(Word a, Word b) const {
    using real = std::conditional_t<sizeof(Word) == 4, float, double>;
    const auto x = detail::bit_copy<real>(a);
    const auto y = detail::bit_copy<real>(b);
    return (x == x) & !(x >= y);  // NOLINT(misc-redundant-expression): a number is less than NaN, and NaN than nothing.
  }
};

/// Inverts some bits of each key, and then compares in the `Plain` way.
template <class Word, class Plain>
struct flipped_less {
  using key = Word;
  using plain = Plain;

  /// An integer's sign, and for a descending order all its other bits. A float's sign, for a descending order.
  Word flip;

  LANEWISE_HOST_DEVICE bool operator()(Word a, Word b) const { return Plain{}(Word(a ^ flip), Word(b ^ flip)); }
};

/// Calls `function(less)`, where `less` has the type of its words as `key`.
template <class Function>
void with_less(const key_order& order, Function&& function) {
  detail::with_width(size_of(order.type), [&]<class Word>(Word) {
    constexpr auto sign = static_cast<Word>(Word{1} << (8 * sizeof(Word) - 1));
    if constexpr (sizeof(Word) >= 4) {
      if (detail::is_float(order.type)) return function(flipped_less<Word, as_real>{order.descending ? sign : 0});
    }
    const Word flip = detail::is_signed_integer(order.type) ? sign : 0;
    function(flipped_less<Word, as_unsigned>{static_cast<Word>(order.descending ? ~flip : flip)});
  });
}

}  // namespace lanewise::patterns::merge
