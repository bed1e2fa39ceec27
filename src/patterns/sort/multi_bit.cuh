// Writing out a tile that is sorted by a digit of several bits, for multi_bit.cu and coarsened.cu.
#pragma once

#include "patterns/sort/coalesced.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

constexpr int digit_bits = 4;

/// Writes the run of each digit to its place in the table. All threads call it.
__device__ inline void write_runs(const unsigned* tile, unsigned count, const digit_rule<digit_bits>& digit_of,
                                  const counter* places, unsigned* out) {
  __shared__ counter distances[1 << digit_bits];  // From the tile to the output, for each digit.
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
    const unsigned digit = digit_of(tile[i]);
    if (i == 0 || digit != digit_of(tile[i - 1])) distances[digit] = places[table_index(digit)] - i;
  }
  __syncthreads();  // The first key of each run has found the run's distance.
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
    const unsigned key = tile[i];
    out[distances[digit_of(key)] + i] = key;
  }
}

}  // namespace
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
