// Sums over a block and over a grid, in an order that depends only on the shape of the launch.
#pragma once

#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/warp.cuh>

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {

using namespace lanewise::detail;

/// Thread 0 gets the result. A barrier must come between two calls.
template <int Threads, class T>
__device__ T block_sum(T value) {
  constexpr int warps = Threads / warp_size;
  __shared__ shared_slot<T> warp_sums[warps];
  const auto add = [](const T& a, const T& b) { return a + b; };
  value = warp_fold(value, add);
  if (lane_index() == 0) warp_sums[warp_index()].set(value);
  __syncthreads();  // Every warp's sum is written.
  if (warp_index() == 0) value = warp_fold(warp_sums[lane_index() % warps].get(), add, warps);
  return value;
}

/// Each block leaves its sum in `partials`, and the last to arrive adds them up, so that no block waits for another.
/// Returns true to one thread of the grid, whose `value` is then the result.
template <int Threads, class T>
__device__ bool grid_sum(T& value, T* partials, unsigned* arrivals) {
  __shared__ bool last;
  value = block_sum<Threads>(value);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = value;
    last = arrive_last(arrivals, gridDim.x);
  }
  __syncthreads();  // What thread 0 may now see, the others may too.
  if (!last) return false;
  value = {};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) value = value + partials[block];
  value = block_sum<Threads>(value);
  return threadIdx.x == 0;
}

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
