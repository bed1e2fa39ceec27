// Merging in shared memory: each thread finds where its stretch of the output starts in the two runs, and merges that
// stretch into registers. The comparator only ever sees real keys.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// A run of keys in shared memory.
struct slot_range {
  int first;
  int count;
};

/// A tile on chip. With values, each key has a source, which is the slot that it was loaded to.
template <class Key>
struct tile_memory {
  Key* keys;
  std::uint16_t* sources;

  static constexpr int bytes(int slots, bool tracked) {
    return round_up<int>(slots * sizeof(Key), 16) + (tracked ? 2 * slots : 0);
  }

  __device__ explicit tile_memory(int slots)
      : keys(dynamic_shared<Key>()),
        sources(reinterpret_cast<std::uint16_t*>(dynamic_shared_bytes() + round_up(slots * sizeof(Key), 16))) {}
};

/// Reads a slot whose value is used only if `wanted`. On a GPU, reading it anyway is cheaper than asking.
template <class T>
__device__ T read_ahead(const T& slot, [[maybe_unused]] bool wanted) {
#ifdef __CUDA_ARCH__
  return slot;
#else
  return wanted ? slot : T{};
#endif
}

/// A *recoding* changes a thread's keys as they enter a sort, and changes them back as they leave it, so that the
/// comparisons in between can be simpler. One that is default-constructed changes nothing.
struct keep_keys {
  template <class Key, int Count>
  __device__ void operator()(Key (& /*keys*/)[Count]) const {}
};

/// A thread's stretch of a tile. `Count` is odd, so that lanes which are a stretch apart use different banks.
template <class Key, int Count, bool Tracked>
struct stretch {
  Key keys[Count];
  int sources[Tracked ? Count : 1];

  /// Takes the items from `rank` on of the merge of two runs; those past its end are garbage. With `FirstMove`, each
  /// key is still in the slot that it was loaded to.
  template <bool FirstMove, class Less>
  __device__ __forceinline__ void merge(const tile_memory<Key>& tile, slot_range a, slot_range b, int rank,
                                        const Less& less) {
    const int from_a = last_reached(larger(rank - b.count, 0), smaller(rank, a.count), [&](int taken) {
      return !less(tile.keys[b.first + rank - taken], tile.keys[a.first + taken - 1]);
    });
    // Positions count bytes, which spares each step a multiplication.
    constexpr int unit = sizeof(Key);
    const auto at = [&](int byte) -> const Key& {
      return *reinterpret_cast<const Key*>(reinterpret_cast<const char*>(tile.keys) + byte);
    };
    const int a_end = (a.first + a.count) * unit;
    const int b_end = (b.first + b.count) * unit;
    int i = (a.first + from_a) * unit;
    int j = (b.first + rank - from_a) * unit;
    Key a_key = read_ahead(at(i), i < a_end);
    Key b_key = read_ahead(at(j), j < b_end);
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      const bool takes_b = j < b_end && (i >= a_end || less(b_key, a_key));
      keys[item] = takes_b ? b_key : a_key;
      const int taken = takes_b ? j : i;
      if constexpr (Tracked) {
        const unsigned slot = static_cast<unsigned>(taken) / unit;
        sources[item] = FirstMove ? slot : read_ahead(tile.sources[slot], takes_b || i < a_end);
      }
      // One load for both cases meets fewer bank conflicts than one for each.
      const Key next = read_ahead(at(taken + unit), taken + unit < (takes_b ? b_end : a_end));
      if (takes_b) {
        j += unit;
        b_key = next;
      } else {
        i += unit;
        a_key = next;
      }
    }
  }

  __device__ __forceinline__ void store(const tile_memory<Key>& tile, int first) const {
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      tile.keys[first + item] = keys[item];
      if constexpr (Tracked) tile.sources[first + item] = static_cast<std::uint16_t>(sources[item]);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
