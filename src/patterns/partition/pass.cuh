// One pass of the tuned partition, and how its blocks share out the keys.
//
// A pass splits each *segment* of the array by one *digit* of the partition number. The first pass has one segment.
// With more partitions than shared memory has buckets for, later passes take the parts of the one before as segments.
#pragma once

#include <lanewise/detail/warp.cuh>

#include "patterns/partition/problem.hpp"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

inline constexpr int sector_bytes = 32;

struct pass {
  std::int64_t size;
  selector select;
  int shift;  ///< The digit is (partition >> shift) & mask.
  unsigned mask;
  int digits;  ///< In each segment; the last may have fewer.
  int segments;
  int parts;                           ///< Digits in all segments together.
  const std::int64_t* segment_starts;  ///< segments + 1 of them; not read when there is one segment.
  std::int64_t* part_starts;           ///< parts + 1 of them.

  __device__ int digits_in(int segment) const { return smaller(digits, parts - segment * digits); }

  __device__ std::int64_t segment_start(int segment) const {
    return segments > 1 ? segment_starts[segment] : segment * size;
  }

  /// The branches are outside the loops, so each key pays only for the rule that is in use.
  template <class Key, int Count>
  __device__ void digits_of(const Key (&keys)[Count], unsigned (&result)[Count]) const {
    if (select.is_mask()) {
      const unsigned bits = (select.partitions - 1) >> shift & mask;
      const int drop = select.start_bit + shift;
      const bool past_key = drop >= 8 * static_cast<int>(sizeof(Key));
#pragma unroll
      for (int item = 0; item < Count; ++item)
        result[item] = static_cast<unsigned>(keys[item] >> (past_key ? 0 : drop)) & (past_key ? 0 : bits);
    } else if (select.hash) {
#pragma unroll
      for (int item = 0; item < Count; ++item) result[item] = select.by_hash(keys[item]) >> shift & mask;
    } else {
#pragma unroll
      for (int item = 0; item < Count; ++item) result[item] = select.by_remainder(keys[item]) >> shift & mask;
    }
  }

  /// Gives the block an equal share of the array, and calls `visit(segment, begin, end)` for its piece of each segment.
  /// With `whole`, every block gets all of the array.
  template <class Visit>
  __device__ void for_each_piece(Visit visit, bool whole = false) const {
    constexpr int line_items = 128;  // Shares start on a cache line.
    const std::int64_t share = round_up(divide_up(size, gridDim.x), line_items);
    const std::int64_t share_begin = whole ? 0 : blockIdx.x * share;
    const std::int64_t share_end = whole ? size : smaller(share_begin + share, size);
    for (std::int64_t begin = share_begin; begin < share_end;) {
      const int segment = last_reached(0, segments - 1, [&](int index) { return segment_start(index) <= begin; });
      const std::int64_t end = smaller(segment_start(segment + 1), share_end);
      visit(segment, begin, end);
      begin = end;
    }
  }
};

/// How blocks claim room in a part: in whole *granules*, which are aligned to the sectors of the output, or item by
/// item.
struct claims {
  int granule;  ///< Items in one. A power of two.
  int phase;    ///< Item i is item (i + phase) % granule of granule (i + phase) / granule.
  /// For each part: the next free granule in the low half, and in the high half how many more fit before its end.
  unsigned long long* granule_cursors;
  unsigned long long* run_cursors;  ///< For each part: the next free item, for runs.cuh.
  unsigned* odd_counts;             ///< For each part: the items placed outside granules so far.
  unsigned* tickets;                ///< The tiles handed out so far, for buckets.cuh.
  bool* crowded;                    ///< Whether too many keys would miss their buckets (count.cuh).
};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
