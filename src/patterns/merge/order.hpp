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

template <class Word>
struct integer_less {
  using key = Word;
  Word flip;  ///< The sign of a signed key, and for a descending order all the other bits.

  LANEWISE_HOST_DEVICE bool operator()(Word a, Word b) const { return Word(a ^ flip) < Word(b ^ flip); }
};

template <class Word>
struct real_less {
  using key = Word;
  Word flip;  ///< For a descending order, the sign.

  LANEWISE_HOST_DEVICE bool operator()(Word a, Word b) const {
    using real = std::conditional_t<sizeof(Word) == 4, float, double>;
    const auto x = detail::bit_copy<real>(a ^ flip);
    const auto y = detail::bit_copy<real>(b ^ flip);
    return (x == x) & !(x >= y);  // NOLINT(misc-redundant-expression): a number is less than NaN, and NaN than nothing.
  }
};

/// Calls `function(less)`, where `less` has the type of its words as `key`.
template <class Function>
void with_less(const key_order& order, Function&& function) {
  detail::with_width(size_of(order.type), [&]<class Word>(Word) {
    constexpr auto sign = static_cast<Word>(Word{1} << (8 * sizeof(Word) - 1));
    if constexpr (sizeof(Word) >= 4) {
      if (detail::is_float(order.type)) return function(real_less<Word>{order.descending ? sign : 0});
    }
    const Word flip = detail::is_signed_integer(order.type) ? sign : 0;
    function(integer_less<Word>{static_cast<Word>(order.descending ? ~flip : flip)});
  });
}

}  // namespace lanewise::patterns::merge
