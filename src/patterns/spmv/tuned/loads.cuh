// How the tuned product reads: the matrix as a stream, and x through the caches.
#pragma once

#include <lanewise/detail/pack.cuh>

#include "runtime/variant.hpp"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

/// The matrix is used once, so it is marked to leave the caches first. That keeps x in them.
template <class Word>
__device__ Word load_once(const Word* address) {
#ifdef __CUDA_ARCH__
  return __ldcs(address);
#else
  return *address;
#endif
}

/// A lane's neighbouring items, as whole packs.
template <class T, int Count>
struct lane_items {
  using whole = pack<T, smaller(Count, items_per_pack(sizeof(T)))>;
  static constexpr int packs = Count / whole::count;

  whole loaded[packs];

  __device__ static lane_items stream(const T* items) {
    lane_items result;
#pragma unroll
    for (int index = 0; index < packs; ++index) {
      result.loaded[index].bits = load_once(reinterpret_cast<const typename whole::word*>(items) + index);
    }
    return result;
  }

  /// From any address, with zeros from `available` on.
  __device__ static lane_items load_each(const T* items, int available) {
    lane_items result;
#pragma unroll
    for (int index = 0; index < packs; ++index) {
      result.loaded[index] = whole::load_each(items + index * whole::count, available - index * whole::count, T{});
    }
    return result;
  }

  __device__ T operator[](int index) const { return loaded[index / whole::count].unpack().items[index % whole::count]; }
};

template <class T>
__device__ T read_only(const T* address) {
  return bit_copy<T>(__ldg(reinterpret_cast<const typename pack<T, 1>::word*>(address)));
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
