// Each program here checks itself, and prints the same on the simulator as on a GPU: nvcc FILE.cu && ./a.out
#pragma once

#include <cassert>
#include <cstdio>

__managed__ int checks, failures;

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define SUCCEEDS(...) EXPECT((__VA_ARGS__) == cudaSuccess)

__host__ __device__ inline void expect(bool holds, const char* text, int line) {
#ifdef __CUDA_ARCH__
  atomicAdd(&checks, 1);
  if (!holds && atomicAdd(&failures, 1) < 20) printf("line %d, thread %d: %s\n", line, threadIdx.x, text);
#else
  cudaDeviceSynchronize();
  ++checks;
  if (!holds) ++failures, printf("line %d: %s\n", line, text);
#endif
}

inline int verdict() {
  SUCCEEDS(cudaDeviceSynchronize());
  SUCCEEDS(cudaGetLastError());
  printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}
