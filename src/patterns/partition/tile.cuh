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

/// Calls `visit(item)` for each item that a thread holds. A full share, the common case, tests nothing.
template <int Items, class Visit>
__device__ void for_each_held(int count, Visit visit) {
  if (count == Items) {
#pragma unroll
    for (int item = 0; item < Items; ++item) visit(item);
  } else {
#pragma unroll
    for (int item = 0; item < Items; ++item) {
      if (item < count) visit(item);
    }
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

/// A key's *place* is its digit in the high half, and in the low half what the low half of `counters[digit]` held
/// before the key was added to it. Items that the thread does not hold get rank zero.
template <class Key, int Items>
__device__ void rank_keys(const pass& step, const Key (&keys)[Items], int count, unsigned* counters,
                          unsigned (&places)[Items]) {
  step.digits_of(keys, places);
#pragma unroll
  for (unsigned& place : places) place <<= 16;
  for_each_held<Items>(count,
                       [&](int item) { places[item] |= atomicAdd(counters + (places[item] >> 16), 1U) & 0xffff; });
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
