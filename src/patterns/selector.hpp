// Which partition a key belongs to. The stable partition is a sort by that.
#pragma once

#include <lanewise/detail/bits.hpp>

#include <type_traits>

#include "runtime/variant.hpp"

namespace lanewise::patterns {

/// MurmurHash3's 64-bit finaliser (Austin Appleby, public domain). Stored partitions depend on it: it never changes.
LANEWISE_HOST_DEVICE inline std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 33)) * 0xff51afd7ed558ccdULL;
  bits = (bits ^ (bits >> 33)) * 0xc4ceb9fe1a85ec53ULL;
  return bits ^ (bits >> 33);
}

/// From a key to its partition, with no division. Keys are unsigned.
struct selector {
  std::uint32_t partitions;
  int start_bit;
  bool hash;
  std::uint64_t reciprocal;  ///< (2^64 - 1) / partitions.

  static selector make(std::uint32_t partitions, int start_bit, bool hash) {
    return {partitions, start_bit, hash, ~std::uint64_t{0} / partitions};
  }

  /// Whether `by_mask` gives the partition.
  LANEWISE_HOST_DEVICE bool is_mask() const { return !hash && (partitions & (partitions - 1)) == 0; }

  template <class Key>
  LANEWISE_HOST_DEVICE std::uint32_t by_mask(Key key) const {
    return static_cast<std::uint32_t>(key >> start_bit) & (partitions - 1);
  }

  template <class Key>
  LANEWISE_HOST_DEVICE std::uint32_t by_remainder(Key key) const {
    using word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;
    return remainder(static_cast<word>(key >> start_bit));
  }

  LANEWISE_HOST_DEVICE std::uint32_t by_hash(std::uint64_t key) const { return remainder(mix_bits(key) >> start_bit); }

  template <class Key>
  LANEWISE_HOST_DEVICE std::uint32_t operator()(Key key) const {
    return hash ? by_hash(key) : by_remainder(key);
  }

  /// Barrett reduction: the quotient from the reciprocal is right or one too small.
  template <class Word>
  LANEWISE_HOST_DEVICE std::uint32_t remainder(Word value) const {
    const Word quotient = multiply_high(value, static_cast<Word>(reciprocal >> (64 - 8 * sizeof(Word))));
    const std::uint32_t rest = static_cast<std::uint32_t>(value) - static_cast<std::uint32_t>(quotient) * partitions;
    return smaller(rest, rest - partitions);  // The difference wraps to a huge number unless it is the answer.
  }
};

}  // namespace lanewise::patterns
