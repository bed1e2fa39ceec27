#pragma once

#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

template <class T>
struct block_sums {
  T before;  ///< Over the threads before this one.
  T total;
};

/// All threads call it, and a barrier must come before the next call.
template <int Threads, class T>
__device__ block_sums<T> block_sum(T value) {
  constexpr int warps = Threads / warp_size;
  __shared__ T warp_totals[warps];
  const auto add = [](T a, T b) { return a + b; };
  const lane_prefix<T> lanes = warp_scan(value, T{}, add);
  if (lane_index() == 0) warp_totals[warp_index()] = lanes.total;
  __syncthreads();  // Every warp's total is written.
  const lane_prefix<T> totals = warp_scan(warp_totals[lane_index() % warps], T{}, add, warps);
  return {shuffle_from(totals.exclusive, warp_index()) + lanes.exclusive, totals.total};
}

/// Adds up the `copies` neighbouring counters of `bin`, a power of two. Each lane starts at a different one, or all
/// would read the same bank.
template <class T>
__device__ T sum_of_copies(const T* counters, int bin, int copies) {
  T total{};
  for (int copy = 0; copy < copies; ++copy) total += counters[bin * copies + ((copy + bin) & (copies - 1))];
  return total;
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
