// Shuffles, votes, matches and reductions across a warp.
#pragma once

#include <lanewise_sim/machine.hpp>

namespace lanewise::sim {

template <class T>
union warp_word {
  std::uint64_t bits;
  T value;
};

template <class T>
LANEWISE_SIM_UNWATCHED std::uint64_t bits_of(T value) {
  static_assert(sizeof(T) <= 8, "a warp exchanges at most 8 bytes at a time");
  warp_word<T> word{0};
  word.value = value;
  return word.bits;
}

template <class T>
LANEWISE_SIM_UNWATCHED T shuffle(warp_operation operation, unsigned mask, T value, unsigned lane, int width) {
  const warp_word<T> word{warp_exchange(operation, mask, bits_of(value), lane, width)};
  return word.value;
}

}  // namespace lanewise::sim

// As with CUDA's overloads, narrow integers travel as int.
#define LANEWISE_SIM_SHUFFLE(name, operation)                                                           \
  template <class T>                                                                                    \
  auto name(unsigned mask, T value, unsigned lane, int width = 32) -> decltype(+value) {                \
    return lanewise::sim::shuffle(lanewise::sim::warp_operation::operation, mask, +value, lane, width); \
  }
LANEWISE_SIM_SHUFFLE(__shfl_sync, shuffle)
LANEWISE_SIM_SHUFFLE(__shfl_up_sync, shuffle_up)
LANEWISE_SIM_SHUFFLE(__shfl_down_sync, shuffle_down)
LANEWISE_SIM_SHUFFLE(__shfl_xor_sync, shuffle_xor)
#undef LANEWISE_SIM_SHUFFLE

inline void __syncwarp(unsigned mask = ~0U) { warp_exchange(lanewise::sim::warp_operation::barrier, mask); }

inline unsigned __activemask() { return warp_exchange(lanewise::sim::warp_operation::active_mask, ~0U); }

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return warp_exchange(lanewise::sim::warp_operation::ballot, mask, predicate != 0);
}

inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate == 0) == 0; }

inline int __uni_sync(unsigned mask, int predicate) {
  const int all = __all_sync(mask, predicate);
  return __any_sync(mask, predicate) == all;
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return warp_exchange(lanewise::sim::warp_operation::match, mask, lanewise::sim::bits_of(+value));
}

template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  const unsigned present = __ballot_sync(mask, 1);
  const bool same = __match_any_sync(mask, value) == present;
  *all_match = same;
  return same ? mask : 0;
}

#define LANEWISE_SIM_REDUCTION(name, item, operation)                                                       \
  inline item name(unsigned mask, item value) {                                                             \
    return warp_exchange(lanewise::sim::warp_operation::operation, mask, static_cast<std::int64_t>(value)); \
  }
LANEWISE_SIM_REDUCTION(__reduce_add_sync, int, add)
LANEWISE_SIM_REDUCTION(__reduce_add_sync, unsigned, add)
LANEWISE_SIM_REDUCTION(__reduce_min_sync, int, minimum)
LANEWISE_SIM_REDUCTION(__reduce_min_sync, unsigned, minimum)
LANEWISE_SIM_REDUCTION(__reduce_max_sync, int, maximum)
LANEWISE_SIM_REDUCTION(__reduce_max_sync, unsigned, maximum)
LANEWISE_SIM_REDUCTION(__reduce_and_sync, unsigned, bit_and)
LANEWISE_SIM_REDUCTION(__reduce_or_sync, unsigned, bit_or)
LANEWISE_SIM_REDUCTION(__reduce_xor_sync, unsigned, bit_xor)
#undef LANEWISE_SIM_REDUCTION
