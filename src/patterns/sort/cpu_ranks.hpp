// Between keys and ranks on the CPU, a block at a time. The rest of the sort then needs no copy for each key type and
// rule, only one for each width of rank.
#pragma once

#include <bit>

#include "patterns/cpu_vectors.hpp"
#include "patterns/sort/problem.hpp"

namespace lanewise::patterns::sort {

/// Calls `function(Key{})` for the type of key that has this type of rank and that many bytes.
template <class Rank, class Function>
void with_key(int bytes, Function function) {
  if constexpr (sizeof(Rank) == 4) {
    if (bytes == 1) return function(std::uint8_t{});
    if (bytes == 2) return function(std::uint16_t{});
  }
  function(Rank{});
}

template <class Rank>
[[gnu::noinline]] void find_ranks(const problem& job, const void* block, int count, Rank* ranks) {
  with_key<Rank>(job.key_bytes, [&]<class Key>(Key) {
    const auto* keys = static_cast<const Key*>(block);
    if (job.order.kind == key_order::rule::partition) {
      for (int index = 0; index < count; ++index) ranks[index] = job.order.select(keys[index]);
      return;
    }
    vectorized([=, rule = &job.order] {
      const key_order order = *rule;
      if constexpr (sizeof(Key) >= 4) {
        if (order.kind == key_order::rule::real) {
          for (int index = 0; index < count; ++index) ranks[index] = order.of_real(keys[index]);
          return;
        }
      }
      for (int index = 0; index < count; ++index) ranks[index] = order.of_integer(keys[index]);
    });
  });
}

/// Whether `find_keys` would give these keys back from their ranks.
template <class Rank>
bool ranks_suffice(const problem& job, const void* block, int count) {
  if (job.order.kind != key_order::rule::real) return job.order.tells_all_apart;
  return vectorized([=, keys = static_cast<const Rank*>(block)] {
    constexpr Rank negative_zero = Rank{1} << (8 * sizeof(Rank) - 1);
    Rank lost = 0;
    for (int index = 0; index < count; ++index) {
      lost |= Rank{key_order::is_nan(keys[index])} | Rank{keys[index] == negative_zero};
    }
    return lost == 0;
  });
}

template <class Rank>
void find_keys(const problem& job, const Rank* ranks, int count, void* block) {
  const auto flip = static_cast<Rank>(job.order.flip);
  const Rank if_negative = job.order.kind == key_order::rule::real ? ~Rank{0} >> 1 : 0;
  with_key<Rank>(job.key_bytes, [&]<class Key>(Key) {
    vectorized([=, keys = static_cast<Key*>(block)] {
      for (int index = 0; index < count; ++index) {
        const Rank bits = ranks[index] ^ flip;
        keys[index] = static_cast<Key>(static_cast<std::make_signed_t<Rank>>(bits) < 0 ? bits ^ if_negative : bits);
      }
    });
  });
}

/// What one cheap look at some ranks shows: which bits are worth sorting by, and whether any are.
template <class Rank>
struct survey {
  Rank lowest = ~Rank{0};
  Rank highest = 0;
  bool falls = false;  ///< Whether any rank is below the one before it.
  bool rises = false;
  bool repeats = false;

  /// Of at least one rank.
  [[gnu::noinline]] static survey of(const Rank* ranks, int count) {
    return vectorized([=] {
      Rank least = ranks[0];
      Rank most = ranks[0];
      Rank fallen = 0;
      Rank repeated = 0;
      for (int index = 1; index < count; ++index) {
        least = smaller(least, ranks[index]);
        most = larger(most, ranks[index]);
        fallen += ranks[index] < ranks[index - 1];
        repeated += ranks[index] == ranks[index - 1];
      }
      return survey{least, most, fallen > 0, fallen + repeated + 1 < static_cast<Rank>(count), repeated > 0};
    });
  }

  /// Neighbouring parts must share a rank, so that the step between them is seen.
  void add(const survey& part) {
    lowest = smaller(lowest, part.lowest);
    highest = larger(highest, part.highest);
    falls |= part.falls;
    rises |= part.rises;
    repeats |= part.repeats;
  }

  /// Of a rank's distance from the lowest.
  int bits() const { return static_cast<int>(std::bit_width(highest - lowest)); }
};

}  // namespace lanewise::patterns::sort
