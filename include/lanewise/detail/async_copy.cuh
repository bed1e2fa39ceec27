// Copies from global to shared memory that bypass the registers, from sm_80 on. Elsewhere they are plain copies.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>
#include <type_traits>

namespace lanewise::detail::inline LANEWISE_BACKEND {

#ifdef LANEWISE_BACKEND_IS_CUDA
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
#endif

/// Starts to copy 4, 8 or 16 aligned bytes. If `present` is false it writes zeros, and does not read `from`.
template <int Bytes>
__device__ void copy_async(void* to, const void* from, bool present = true) {
#if __CUDA_ARCH__ >= 800
  const int bytes_read = present ? Bytes : 0;
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes_read));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(bytes_read), "n"(Bytes));
  }
#else
  using word = std::conditional_t<Bytes == 16, uint4, std::conditional_t<Bytes == 8, uint2, unsigned> >;
  word loaded{};
  if (present) loaded = *static_cast<const word*>(from);
  *static_cast<word*>(to) = loaded;
#endif
}

/// The copies that this thread has started since the last call become one group.
__device__ inline void close_copy_group() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" : : : "memory");
#endif
}

/// Waits for this thread's groups, all but the latest `Pending`. Other threads' copies need a barrier as well.
template <int Pending>
__device__ void wait_for_copy_groups() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#endif
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
