// A partition, as its variants get it.
#pragma once

#include <lanewise/detail/bits.hpp>

#include <type_traits>

#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::partition {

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

/// Keys, and the values that move with them or null.
template <class Void>
struct columns {
  Void* keys;
  Void* values;
};

struct problem {
  std::int64_t size;  ///< May be zero.
  selector select;
  source keys;
  source values;
  int value_bytes;        ///< Zero for keys alone.
  columns<void> out;      ///< Dense. Each is apart from its input, or the very same items.
  std::int64_t* offsets;  ///< partitions + 1 of them.
  rung_options rung;
};

/// Where each pass reads and writes, so that the last ends in the output and none overwrites what it reads. Inputs that
/// are strided, or that the first pass would overwrite, are copied first. All that takes at most one copy as scratch.
class route {
 public:
  route(call& run, const problem& job, int passes) : passes_(passes), out_(job.out) {
    first_.keys = prepare(run, job.keys, out_.keys, spare_.keys);
    if (job.value_bytes > 0) first_.values = prepare(run, job.values, out_.values, spare_.values);
  }

  columns<const void> from(int pass) const {
    return pass == 0 ? first_ : columns<const void>{to(pass - 1).keys, to(pass - 1).values};
  }

  columns<void> to(int pass) const { return (passes_ - pass) % 2 == 1 ? out_ : spare_; }

 private:
  const void* prepare(call& run, const source& in, void* out, void*& spare) const {
    const bool starts_in_out = passes_ % 2 == 1;
    const bool readable = in.map.dense() && !(starts_in_out && in.data == out);
    if (passes_ > 1 || !readable) spare = run.scratch<std::byte>(in.size * size_of(in.type));
    if (readable) return in.data;
    void* staged = starts_in_out ? spare : out;
    in.gather_to(run, staged);
    return staged;
  }

  int passes_;
  columns<void> out_;
  columns<void> spare_{};
  columns<const void> first_{};
};

}  // namespace lanewise::patterns::partition
