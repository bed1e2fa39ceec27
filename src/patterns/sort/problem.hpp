// A sort, as its variants get it: dense arrays of unsigned words, and the order to put them in.
#pragma once

#include "patterns/selector.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::sort {

/// What holds the rank of a key of this unsigned type.
template <class Key>
using rank_type = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

/// Gives each key a *rank*: an unsigned number of `bits` bits, which is what gets sorted.
struct key_order {
  enum class rule : std::uint8_t { integer, real, partition };

  rule kind;
  int bits;  ///< At least 1.
  /// Whether keys of equal rank have equal bits, so that no one could see their order.
  bool tells_all_apart;
  int start_bit;
  std::uint64_t flip;  ///< The bits to invert: an integer's sign, and for a descending sort all the others.
  std::uint64_t mask;  ///< The low `bits` bits.
  selector select;

  static key_order of_partitions(const selector& select) {
    const int bits = larger(bits_for(static_cast<int>(select.partitions)), 1);
    return {select.is_mask() ? rule::integer : rule::partition,          bits,  false, select.start_bit, 0,
            select.is_mask() ? select.partitions - 1 : (1U << bits) - 1, select};
  }

  template <class Key>
  LANEWISE_HOST_DEVICE rank_type<Key> of_integer(Key key) const {
    using rank = rank_type<Key>;
    return (key ^ static_cast<rank>(flip)) >> start_bit & static_cast<rank>(mask);
  }

  /// Right for every float but -0.0 and NaN. The bits of a negative one count down, so they are all inverted.
  template <class Key>
  LANEWISE_HOST_DEVICE Key of_ordinary_real(Key key) const {
    const auto negative = static_cast<Key>(static_cast<std::make_signed_t<Key>>(key) >> (8 * sizeof(Key) - 1));
    return key ^ (negative >> 1) ^ static_cast<Key>(flip);
  }

  template <class Key>
  LANEWISE_HOST_DEVICE static bool is_nan(Key key) {
    constexpr Key infinity = sizeof(Key) == 4 ? Key{0x7f800000} : static_cast<Key>(0x7ff0000000000000);
    return static_cast<Key>(key << 1) > static_cast<Key>(infinity << 1);
  }

  /// Whether other bits have the same rank.
  template <class Key>
  LANEWISE_HOST_DEVICE static bool is_odd_real(Key key) {
    return is_nan(key) || key == static_cast<Key>(~(~Key{0} >> 1));
  }

  /// The key that has this rank, where only one has.
  template <class Key>
  LANEWISE_HOST_DEVICE Key key_of(rank_type<Key> rank) const {
    const auto unflipped = static_cast<Key>(rank ^ flip);
    const auto negative = static_cast<Key>(static_cast<std::make_signed_t<Key>>(unflipped) >> (8 * sizeof(Key) - 1));
    return sizeof(Key) >= 4 && kind == rule::real ? unflipped ^ (negative >> 1) : unflipped;
  }

  template <class Key>
  LANEWISE_HOST_DEVICE Key of_real(Key key) const {
    return is_nan(key) ? ~Key{0} : of_ordinary_real<Key>(static_cast<Key>(key << 1) == 0 ? 0 : key);
  }

  template <class Key>
  LANEWISE_HOST_DEVICE rank_type<Key> operator()(Key key) const {
    if constexpr (sizeof(Key) >= 4) {
      if (kind == rule::real) return of_real(key);
    }
    return kind == rule::partition ? select(key) : of_integer(key);
  }
};

/// The parts that are sorted apart from each other. A whole array is one.
struct segmentation {
  const std::int64_t* offsets;  ///< `count + 1` of them, or null if every segment has `length` items.
  std::int64_t count;
  std::int64_t length;

  LANEWISE_HOST_DEVICE bool whole() const { return count == 1; }
  LANEWISE_HOST_DEVICE std::int64_t start(std::int64_t segment) const {
    return offsets != nullptr ? offsets[segment] : segment * length;
  }
};

struct problem {
  std::int64_t size;  ///< At least 1.
  int key_bytes;
  int value_bytes;  ///< Zero for keys alone.
  key_order order;
  segmentation segments;
  columns<const void> in;  ///< In an argsort there are no values to read: each is its key's `position`.
  columns<void> out;       ///< Each is apart from its input, or the very same items.
  rung_options rung;

  LANEWISE_HOST_DEVICE bool is_argsort() const { return value_bytes > 0 && in.values == nullptr; }
  LANEWISE_HOST_DEVICE std::int64_t position(std::int64_t index) const {
    return segments.offsets != nullptr || segments.whole() ? index : index % segments.length;
  }
};

}  // namespace lanewise::patterns::sort
