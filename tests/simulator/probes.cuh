// Kernels whose counts on the simulator are compared with a profiler's on a GPU. counter_probes.cu runs them there.
#pragma once

#include <initializer_list>

namespace probes {

constexpr int side = 256;

__global__ void vector_add(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1000) out[i] = in[i] + in[1024 + i];
}

__global__ void offset_copy(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i + 1];
}

__global__ void naive_transpose(const float* in, float* out) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  out[x * side + y] = in[y * side + x];
}

template <int Pitch>
__device__ void transpose_tile(const float* in, float* out) {
  __shared__ float tile[32][Pitch];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * side + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 32 + threadIdx.y) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void tiled_transpose(const float* in, float* out) { transpose_tile<32>(in, out); }
__global__ void padded_transpose(const float* in, float* out) { transpose_tile<33>(in, out); }

__global__ void strided_reduce(const float* in, float* out) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    const unsigned i = 2 * stride * threadIdx.x;
    if (i < blockDim.x) sums[i] += sums[i + stride];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

/// Each thread stores one item in shared memory, at a place of its own, and loads another.
template <class T>
__device__ void exchange(const float* in, float* out, unsigned stored, unsigned loaded) {
  __shared__ T items[256];
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  items[stored % 256] = reinterpret_cast<const T*>(in)[i];
  __syncthreads();
  reinterpret_cast<T*>(out)[i] = items[loaded % 256];
}

__device__ inline unsigned scrambled() { return (blockIdx.x * 256 + threadIdx.x) * 2654435761U >> 13; }
__device__ inline unsigned permuted() { return threadIdx.x * (2 * threadIdx.x + 1) + blockIdx.x; }

__global__ void random_words(const float* in, float* out) { exchange<float>(in, out, permuted(), scrambled()); }
__global__ void random_float2(const float* in, float* out) { exchange<float2>(in, out, permuted(), scrambled()); }
__global__ void random_float4(const float* in, float* out) { exchange<float4>(in, out, permuted(), scrambled()); }
__global__ void paired_float2(const float* in, float* out) { exchange<float2>(in, out, threadIdx.x, threadIdx.x / 2); }
__global__ void paired_float4(const float* in, float* out) { exchange<float4>(in, out, threadIdx.x, threadIdx.x / 2); }

__global__ void random_gather(const float* in, float* out) {
  out[blockIdx.x * 256 + threadIdx.x] = in[scrambled() % 1024];
}

// The compiler changes the accesses of these two.

__global__ void square(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * in[i];
}

__global__ void tiled_matmul(const float* in, float* out) {
  __shared__ float left[16][16], right[16][16];
  const int row = blockIdx.y * 16 + threadIdx.y;
  const int column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int first = 0; first < 64; first += 16) {
    left[threadIdx.y][threadIdx.x] = in[row * 64 + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = in[4096 + (first + threadIdx.y) * 64 + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  out[row * 64 + column] = sum;
}

/// Calls `launch(kernel, grid, block)` for each. They take two arrays of side * side floats.
template <class Launch>
void launch_all(Launch launch) {
  launch(vector_add, 4, 256);
  launch(offset_copy, 16, 256);
  for (const auto kernel : {naive_transpose, tiled_transpose, padded_transpose})
    launch(kernel, dim3(side / 32, side / 32), dim3(32, 32));
  for (const auto kernel : {strided_reduce, random_words, random_float2, random_float4, paired_float2, paired_float4,
                            random_gather, square}) {
    launch(kernel, 16, 256);
  }
  launch(tiled_matmul, dim3(4, 4), dim3(16, 16));
}

}  // namespace probes
