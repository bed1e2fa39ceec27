// How kernels are launched, all but cooperative ones. A back end that runs kernels some other way defines
// LANEWISE_BACKEND as its own name and supplies `start_kernel` and `dynamic_shared_bytes`; no kernel changes.
#pragma once

#include <lanewise/detail/call.hpp>

#include <cstdint>

// Each back end compiles kernels into its own inline namespace, or the linker would merge the copies.
#ifndef LANEWISE_BACKEND
#define LANEWISE_BACKEND on_cuda
#define LANEWISE_BACKEND_IS_CUDA
#endif

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct launch_shape {
  std::int64_t blocks;
  int threads;
  int shared_bytes = 0;  ///< Dynamic shared memory.
};

/// The most dynamic shared memory that a kernel should plan on: it leaves room for a few `__shared__` variables.
inline int dynamic_shared_limit(const call& run) { return run.limits().shared_bytes_per_block - 1024; }

#ifdef LANEWISE_BACKEND_IS_CUDA

__device__ inline unsigned char* dynamic_shared_bytes() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return bytes;
}

inline cudaError_t allow_all_shared_memory(const void* kernel) {
  int device = 0;
  int limit = 0;
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess) status = cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, kernel);
  if (status != cudaSuccess) return status;
  return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              limit - static_cast<int>(attributes.sharedSizeBytes));
}

template <class... Parameters>
void start_kernel(const call& run, void (*kernel)(Parameters...), const launch_shape& shape, Parameters&... arguments) {
  const void* entry = reinterpret_cast<const void*>(kernel);
  cudaError_t status = cudaSuccess;
  if (shape.shared_bytes > 47 * 1024 && run.first_use(entry)) {
    // All that the GPU has, so that contexts which launch one kernel with different sizes do not undo each other.
    status = allow_all_shared_memory(entry);
  }
  void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
  if (status == cudaSuccess) {
    status = cudaLaunchKernel(entry, dim3(static_cast<unsigned>(shape.blocks)), dim3(shape.threads), addresses,
                              shape.shared_bytes, run.stream());
  }
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  throw_device_error("launch a kernel", cudaGetErrorString(status));
}

#endif

template <class T>
__device__ T* dynamic_shared() {
  return reinterpret_cast<T*>(dynamic_shared_bytes());
}

template <class T>
struct exactly {
  using type = T;
};

/// Enqueues a kernel on the call's stream. Does nothing while scratch is being sized, or for no blocks.
template <class... Parameters>
void launch(const call& run, void (*kernel)(Parameters...), const launch_shape& shape,
            typename exactly<Parameters>::type... arguments) {
  if (shape.blocks > INT32_MAX) throw_device_error("launch a kernel", "it needs more than 2^31 - 1 blocks");
  if (shape.shared_bytes > run.limits().shared_bytes_per_block) {
    throw_device_error("launch a kernel", "it needs more shared memory than a block can have");
  }
  if (run.sizing() || shape.blocks == 0) return;
  start_kernel(run, kernel, shape, arguments...);
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
