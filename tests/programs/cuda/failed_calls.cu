// Calls that CUDA refuses. Each must give CUDA's error, and be a finding at its line.
#include "expect.cuh"

#define FAILS(error, ...)                   \
  EXPECT((__VA_ARGS__) == (error));         \
  EXPECT(cudaPeekAtLastError() == (error)); \
  EXPECT(cudaGetLastError() == (error) && cudaGetLastError() == cudaSuccess)

// Which error a bad shape gives depends on the release of CUDA.
#define IS_REFUSED(...) \
  __VA_ARGS__;          \
  EXPECT(cudaGetLastError() != cudaSuccess)

__constant__ int factors[4];

__global__ void never_runs() { EXPECT(factors[0] == 1); }

int main() {
  int host[2000] = {};
  int *d_items, *d_freed, *d_huge, *pinned;
  float elapsed;
  cudaEvent_t unrecorded;
  SUCCEEDS(cudaMalloc((void**)(&d_items), 100 * sizeof(int)));
  SUCCEEDS(cudaMallocHost(&pinned, 16));
  SUCCEEDS(cudaMalloc(&d_freed, 16));
  SUCCEEDS(cudaFree(d_freed));
  SUCCEEDS(cudaEventCreate(&unrecorded));

  FAILS(cudaErrorInvalidValue, cudaMemcpy(d_items, host, sizeof host, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, d_items + 99, 8, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, d_items, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(d_items, host, 4, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(d_freed, host, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(d_items, host, 4, cudaMemcpyKind(7)));
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(d_items, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemset(d_items, 0, 401));
  FAILS(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
  FAILS(cudaErrorInvalidValue, cudaFree(d_freed));
  FAILS(cudaErrorInvalidValue, cudaFree(d_items + 1));
  FAILS(cudaErrorInvalidValue, cudaFree(host));
  FAILS(cudaErrorInvalidValue, cudaFreeHost(d_items));
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(host));
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&d_huge, size_t{1} << 50));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(&factors, host, 4));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("factors", host, 4));
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(factors, host, 16, 4));
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(99));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&elapsed, unrecorded, unrecorded));
  FAILS(cudaErrorInvalidValue, cudaFuncSetAttribute(never_runs, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  IS_REFUSED(never_runs<<<1, 1025>>>());
  IS_REFUSED(never_runs<<<0, 32>>>());
  IS_REFUSED(never_runs<<<1, 32, 49153>>>());
  return verdict();
}
