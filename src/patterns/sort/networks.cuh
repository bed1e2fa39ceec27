// Finishes an array in shared memory whose items are each near their place: a thread sorts eight neighbours in
// registers, and then merges halves with the threads beside it, in turns. After r rounds, any stretch within r halves
// is in order.
#pragma once

#include <lanewise/detail/pack.cuh>

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

using namespace lanewise::detail;

/// Ranks in shared memory. Packs are swapped within each row of banks, so that lanes eight ranks apart do not collide.
template <class Rank>
struct swizzled {
  Rank* items;

  __device__ Rank& operator[](unsigned slot) const { return items[slot ^ (slot >> 3 & (sizeof(Rank) == 4 ? 4 : 6))]; }
};

/// With `Tracked`, each rank has a source, which moves with it and breaks ties, and nothing crosses into another
/// segment.
template <class Rank, bool Tracked>
class eight_items {
 public:
  static constexpr int count = 8;
  static constexpr int half = count / 2;

  /// Bit i of `segment_starts` is set if a segment starts at item i.
  __device__ eight_items(swizzled<Rank> ranks, std::uint16_t* sources, unsigned first, unsigned segment_starts)
      : rank_memory_(ranks), source_memory_(sources + first), first_(first), segment_starts_(segment_starts) {
    load<Rank, pack<Rank>::count>(ranks_, [&](int item) { return &rank_memory_[first_ + item]; });
    if constexpr (Tracked) load<std::uint16_t, half>(sources_, [&](int item) { return source_memory_ + item; });
  }

  __device__ void store() const {
    store<Rank, pack<Rank>::count>(ranks_, [&](int item) { return &rank_memory_[first_ + item]; });
    if constexpr (Tracked) store<std::uint16_t, half>(sources_, [&](int item) { return source_memory_ + item; });
  }

  __device__ void sort_halves() {
#pragma unroll
    for (int start = 0; start < count; start += half) {
      constexpr int pairs[][2] = {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}};
#pragma unroll
      for (const auto& pair : pairs) order(start + pair[0], start + pair[1]);
    }
  }

  /// Batcher's odd-even merge.
  __device__ void merge_halves() {
    constexpr int pairs[][2] = {{0, 4}, {1, 5}, {2, 6}, {3, 7}, {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
#pragma unroll
    for (const auto& pair : pairs) order(pair[0], pair[1]);
  }

 private:
  template <class T, int Count, class Held, class Address>
  __device__ static void load(Held (&items)[count], Address address_of) {
#pragma unroll
    for (int first = 0; first < count; first += Count) {
      const auto loaded = pack<T, Count>::load(address_of(first)).unpack();
#pragma unroll
      for (int item = 0; item < Count; ++item) items[first + item] = loaded.items[item];
    }
  }

  template <class T, int Count, class Held, class Address>
  __device__ static void store(const Held (&items)[count], Address address_of) {
#pragma unroll
    for (int first = 0; first < count; first += Count) {
      unpacked<T, Count> stored;
#pragma unroll
      for (int item = 0; item < Count; ++item) stored.items[item] = static_cast<T>(items[first + item]);
      pack<T, Count>::of(stored).store(address_of(first));
    }
  }

  __device__ __forceinline__ void order(int low, int high) {
    const Rank a = ranks_[low];
    const Rank b = ranks_[high];
    bool swaps = b < a;
    if constexpr (Tracked) {
      const unsigned a_source = sources_[low];
      const unsigned b_source = sources_[high];
      if constexpr (sizeof(Rank) == 4) {
        swaps = (std::uint64_t{b} << 32 | b_source) < (std::uint64_t{a} << 32 | a_source);
      } else {
        swaps |= (b == a) & (b_source < a_source);
      }
      swaps &= (segment_starts_ & ((2U << high) - (2U << low))) == 0;
      sources_[low] = swaps ? b_source : a_source;
      sources_[high] = swaps ? a_source : b_source;
    }
    const bool by_instruction = !Tracked && sizeof(Rank) == 4;
    ranks_[low] = by_instruction ? smaller(a, b) : swaps ? b : a;
    ranks_[high] = by_instruction ? larger(a, b) : swaps ? a : b;
  }

  swizzled<Rank> rank_memory_;
  std::uint16_t* source_memory_;
  unsigned first_;
  unsigned segment_starts_;
  Rank ranks_[count];
  unsigned sources_[count];
};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
