// Blocks that wait for each other. That is safe only if all of them run at once, which a cooperative launch promises
// whatever else the GPU is doing.
#pragma once

#include <lanewise/detail/launch.cuh>
#include <lanewise/detail/ptx.cuh>

#include "runtime/variant.hpp"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// Like `launch`, for no more blocks than the device holds at once. The driver refuses any more.
template <class Argument>
void launch_together(const call& run, void (*kernel)(Argument), int blocks, int threads, Argument argument) {
#ifdef LANEWISE_BACKEND_IS_CUDA
  if (run.sizing()) return;
  void* addresses[] = {&argument};
  const cudaError_t status = cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), dim3(blocks),
                                                         dim3(threads), addresses, 0, run.stream());
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  throw_device_error("launch a kernel", cudaGetErrorString(status));
#else
  launch(run, kernel, {blocks, threads}, argument);  // The simulator runs one kernel at a time.
#endif
}

/// One thread of each block calls it, between two `__syncthreads`. Each block then sees all that any wrote before.
/// `arrivals` only ever rises, and `passed` is the number of barriers before this one; both may wrap around.
__device__ inline void wait_for_grid(unsigned* arrivals, unsigned passed) {
  const unsigned everyone = (passed + 1) * gridDim.x;
  add_release(arrivals, 1);
  while (static_cast<int>(load_acquire(arrivals) - everyone) < 0) {
  }
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
