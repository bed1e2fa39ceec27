// A block moves ranges of items between global and shared memory, 16 bytes at a time whatever their alignment: a
// range lies in shared memory as far past a 16-byte boundary as it does in global memory. From sm_90 on the bulk copy
// engine does the moving, which leaves the threads' own path to shared memory free.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

#if __CUDA_ARCH__ >= 900
inline constexpr bool has_bulk_copies = true;

/// Copies from global to shared memory, made by one thread, once in a kernel. All is in multiples of 16 bytes.
class bulk_loads {
 public:
  __device__ void begin() const {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async.shared::cta;" : : "r"(barrier()) : "memory");
  }

  __device__ void add(void* to, const void* from, int bytes) const {
    asm volatile(
        "mbarrier.expect_tx.shared.b64 [%0], %3;"
        " cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];"
        :
        : "r"(barrier()), "r"(shared_address(to)), "l"(from), "r"(bytes)
        : "memory");
  }

  __device__ void wait() const {
    asm volatile(
        "{ .reg .pred done; mbarrier.arrive.shared.b64 _, [%0];"
        " again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }"
        :
        : "r"(barrier())
        : "memory");
  }

 private:
  __device__ static unsigned barrier() {
    __shared__ std::uint64_t word;
    return shared_address(&word);
  }
};

/// Shows this thread's writes to shared memory to the copy engine.
__device__ inline void fence_for_bulk_store() { asm volatile("fence.proxy.async.shared::cta;" : : : "memory"); }

/// Returns when `from` has been read.
__device__ inline void bulk_store(void* to, const void* from, int bytes) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
      " cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
      :
      : "l"(to), "r"(shared_address(from)), "r"(bytes)
      : "memory");
}
#else
inline constexpr bool has_bulk_copies = false;

struct bulk_loads {
  __device__ void begin() const {}
  __device__ void add(void* /*to*/, const void* /*from*/, int /*bytes*/) const {}
  __device__ void wait() const {}
};

__device__ inline void fence_for_bulk_store() {}
__device__ inline void bulk_store(void* /*to*/, const void* /*from*/, int /*bytes*/) {}
#endif

/// `count` items in global memory, and the slot in shared memory of the first.
template <class T>
struct staged_range {
  static constexpr int per_pack = items_per_pack(sizeof(T));

  T* items;
  int count;
  int slot;

  /// At the first slot from `free_slot` on that is aligned as `items` is, which skips fewer than `per_pack`.
  __device__ static staged_range place(T* items, int count, int free_slot) {
    const auto index = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(items) / sizeof(T));
    return {items, count, free_slot + static_cast<int>((index - free_slot) % per_pack)};
  }

  /// Whether 16-byte boundaries fall between items. If not, they are moved one by one.
  __device__ bool packable() const {
    return pack_bytes % sizeof(T) == 0 &&
           (alignof(T) == sizeof(T) || reinterpret_cast<std::uintptr_t>(items) % sizeof(T) == 0);
  }

  __device__ int head() const { return smaller(count, -slot & (per_pack - 1)); }
  __device__ int packs() const { return packable() ? static_cast<unsigned>(count - head()) / per_pack : 0; }

  /// Calls `move(index)` for each item outside the whole packs. They are few, so the given warp takes them all.
  template <class Move>
  __device__ void for_each_loose_item(int warp, Move move) const {
    if (packable()) {
      const int index = lane_index() < head() ? lane_index() : lane_index() + packs() * per_pack;
      if (warp_index() == warp && index < count) move(index);
    } else {
#pragma unroll 4
      for (int index = threadIdx.x; index < count; index += blockDim.x) move(index);
    }
  }
};

__device__ inline void copy_packs(void* to, const void* from, int packs) {
  constexpr int in_flight = 6;
#pragma unroll 1
  for (int first = threadIdx.x; first < packs; first += in_flight * blockDim.x) {
    uint4 loaded[in_flight] = {};
#pragma unroll
    for (int row = 0; row < in_flight; ++row) {
      const int index = first + row * blockDim.x;
      if (index < packs) loaded[row] = static_cast<const uint4*>(from)[index];
    }
#pragma unroll
    for (int row = 0; row < in_flight; ++row) {
      const int index = first + row * blockDim.x;
      if (index < packs) static_cast<uint4*>(to)[index] = loaded[row];
    }
  }
}

/// The whole block calls this, once in a kernel, and may then read the ranges in `slots`.
template <class T, int Count>
__device__ void load_ranges(T* slots, const staged_range<const T> (&ranges)[Count]) {
  const bulk_loads bulk;
  if (threadIdx.x == 0) bulk.begin();
#pragma unroll
  for (const auto& range : ranges) {
    T* const to = slots + range.slot + range.head();
    if constexpr (has_bulk_copies) {
      if (threadIdx.x == 0 && range.packs() > 0) bulk.add(to, range.items + range.head(), range.packs() * pack_bytes);
    } else {
      copy_packs(to, range.items + range.head(), range.packs());
    }
  }
#pragma unroll
  for (int which = 0; which < Count; ++which) {
    const auto& range = ranges[which];
    // A warp for each range, so that their waits for memory overlap.
    const int warp = which < static_cast<int>(blockDim.x / warp_size) ? which : 0;
    range.for_each_loose_item(warp, [&](int index) { slots[range.slot + index] = range.items[index]; });
  }
  if (threadIdx.x == 0) bulk.wait();
  __syncthreads();  // Every range has arrived.
}

/// The whole block calls this after writing the range to `slots`, which it must then leave alone.
template <class T>
__device__ void store_range(const T* slots, const staged_range<T>& range) {
  fence_for_bulk_store();
  __syncthreads();  // Every thread has written its part.
  range.for_each_loose_item(0, [&](int index) { range.items[index] = slots[range.slot + index]; });
  const T* const from = slots + range.slot + range.head();
  if constexpr (has_bulk_copies) {
    if (threadIdx.x == 0 && range.packs() > 0) bulk_store(range.items + range.head(), from, range.packs() * pack_bytes);
  } else {
    copy_packs(range.items + range.head(), from, range.packs());
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
