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

/// Asks for the 128-byte line to be brought into L2.
__device__ inline void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
