// What both scatter kernels do with a tile: load it, and rank each key among the others with its digit.
// Thread t holds items t, t + Threads, t + 2 * Threads and so on, so any alignment loads as fast as any other.
#pragma once

#include <lanewise/detail/ptx.cuh>

#include "patterns/partition/pass.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// How many items this thread holds of a tile that starts `remaining` items before the end.
template <int Threads>
__device__ int my_share(std::int64_t remaining, int tile_items) {
  return (static_cast<unsigned>(clamped<std::int64_t>(remaining, 0, tile_items)) + Threads - 1 - threadIdx.x) / Threads;
}

/// Calls `visit(item)` for each item that a thread holds.
template <int Items, class Visit>
__device__ void for_each_held(int count, Visit visit) {
#pragma unroll
  for (int item = 0; item < Items; ++item) {
    if (item < count) visit(item);
  }
}

template <int Threads, class T, int Items>
__device__ void load_striped(T (&items)[Items], const T* tile, int count) {
#pragma unroll
  for (T& item : items) item = 0;
  for_each_held<Items>(count, [&](int item) { items[item] = (tile + threadIdx.x)[item * Threads]; });
}

/// Starts a later tile on its way to L2: there are no registers to spare for it.
template <int Threads>
__device__ void prefetch_tile(const void* column, int item_bytes, std::int64_t begin, std::int64_t end) {
  constexpr int line_bytes = 128;
  const char* first = static_cast<const char*>(column) + begin * item_bytes;
  const auto bytes = static_cast<int>(larger<std::int64_t>(end - begin, 0)) * item_bytes;
#pragma unroll 1
  for (int byte = threadIdx.x * line_bytes; byte < bytes; byte += Threads * line_bytes) prefetch_to_l2(first + byte);
}

/// A key's digit, and how many keys with that digit came before it, in one register.
struct place {
  unsigned word;

  /// Takes the low half of `rank`.
  __device__ static place of(unsigned digit, unsigned rank) { return {opaque(__byte_perm(digit, rank, 0x5410))}; }
  __device__ unsigned digit() const { return word & 0xffff; }
  __device__ unsigned rank() const { return word >> 16; }
  __device__ bool ranks_below(unsigned limit) const { return word < limit << 16; }
};

/// Counts the keys in `counters`. Items that the thread does not hold get rank zero.
template <int Items>
__device__ void rank_digits(const unsigned (&digits)[Items], int count, unsigned* counters, place (&places)[Items]) {
#pragma unroll
  for (int item = 0; item < Items; ++item) {
    places[item] = place::of(digits[item], item < count ? atomicAdd(counters + digits[item], 1U) : 0);
  }
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
