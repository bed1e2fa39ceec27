// All inline PTX, behind names. Each wrapper has a plain C++ branch with the same meaning, for a back end that runs
// kernels on the CPU.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Sees what any block has stored, never a stale copy in L1. It orders nothing else.
__device__ inline std::uint64_t load_relaxed(const std::uint64_t* address) {
#ifdef __CUDA_ARCH__
  std::uint64_t value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
#else
  return __atomic_load_n(address, __ATOMIC_RELAXED);
#endif
}

__device__ inline void store_relaxed(std::uint64_t* address, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
#else
  __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

/// Whoever reads the sum with `load_acquire` sees all that this thread wrote or saw before.
__device__ inline void add_release(unsigned* address, unsigned value) {
#ifdef __CUDA_ARCH__
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
#else
  __atomic_fetch_add(address, value, __ATOMIC_RELEASE);
#endif
}

__device__ inline unsigned load_acquire(const unsigned* address) {
#ifdef __CUDA_ARCH__
  unsigned value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
#else
  return __atomic_load_n(address, __ATOMIC_ACQUIRE);
#endif
}

/// A block that stays for many tiles calls it for each. The simulator would take a long kernel that goes over the same
/// memory again for an endless one.
__device__ inline void note_progress() {
#ifndef LANEWISE_BACKEND_IS_CUDA
  sim::task_done();
#endif
}

/// The lanes whose `byte` equals this lane's, from a ballot on each bit: the match instruction takes a turn for each
/// different value. All 32 lanes must call it.
__device__ inline unsigned lanes_with_same_byte(unsigned byte) {
#ifdef __CUDA_ARCH__
  unsigned same = ~0U;
#pragma unroll
  for (unsigned bit = 1; bit < 256; bit *= 2) {
    unsigned agreeing;
    asm volatile(
        "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
        " @!set not.b32 %0, %0; }"
        : "=r"(agreeing)
        : "r"(byte), "r"(bit));
    same &= agreeing;
  }
  return same;
#else
  return __match_any_sync(~0U, byte);
#endif
}

/// Counts one of `expected` arrivals, and returns true to the last, which sees all that the others wrote before they
/// arrived. The counter starts and ends at zero.
__device__ inline bool arrive_last(unsigned* counter, unsigned expected) {
  unsigned before;
#ifdef __CUDA_ARCH__
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(expected - 1)
               : "memory");
#else
  before = __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL);
  if (before == expected - 1) __atomic_store_n(counter, 0, __ATOMIC_RELAXED);
#endif
  return before == expected - 1;
}

/// Stores 16 aligned bytes to global memory. nvcc splits a plain assignment into four stores in some loops.
__device__ inline void store_global(uint4* address, const uint4& value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(address), "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w));
#else
  *address = value;
#endif
}

/// Returns `value`, but hides that from the compiler. It then cannot keep things that it computed from the value
/// earlier, which in a kernel that is short of registers costs more than computing them again.
__device__ inline unsigned opaque(unsigned value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// The same for an address in global memory, so that it is not added up again for each item.
template <class T>
__device__ T* opaque(T* address) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// Asks for the 128-byte line to be brought into L2.
__device__ inline void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/// A block starts `count` items from index `first` on their way to L2.
template <int Threads>
__device__ void prefetch_items(const void* items, int item_bytes, std::int64_t first, int count) {
  constexpr int line_bytes = 128;
#pragma unroll 1
  for (int byte = threadIdx.x * line_bytes; byte < count * item_bytes; byte += Threads * line_bytes) {
    prefetch_to_l2(static_cast<const char*>(items) + first * item_bytes + byte);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
