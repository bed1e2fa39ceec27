// The parts of one_kernel.cu that the rungs above it use too: a sum across a block, the totals of every digit, and
// the words through which blocks hand on their counts.
#pragma once

#include <lanewise/detail/block_scan.cuh>
#include <lanewise/detail/ptx.cuh>

#include "patterns/sort/teaching.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

/// From each warp's sums to the block's. All threads call it, and a barrier must come before the next call.
__device__ inline block_sums<unsigned> join_warps(unsigned before_in_warp, unsigned warp_total) {
  __shared__ unsigned totals[warp_size];
  const unsigned lane = lane_index();
  if (lane == 0) totals[warp_index()] = warp_total;
  __syncthreads();  // Every warp's total is written.
  const lane_prefix<unsigned> warps = warp_scan(lane < blockDim.x / warp_size ? totals[lane] : 0U, 0U, add{});
  return {shuffle_from(warps.exclusive, warp_index()) + before_in_warp, warps.total};
}

__device__ inline block_sums<unsigned> sum_in_block(unsigned value) {
  const lane_prefix<unsigned> lanes = warp_scan(value, 0U, add{});
  return join_warps(lanes.exclusive, lanes.total);
}

/// How many of a ballot's votes come from the lanes before this one.
__device__ inline unsigned votes_before(unsigned votes) { return __popc(votes & ((1U << lane_index()) - 1)); }

/// The sum of flags needs no shuffles within a warp.
__device__ inline block_sums<unsigned> count_in_block(bool flag) {
  const unsigned votes = __ballot_sync(all_lanes, flag);
  return join_warps(votes_before(votes), __popc(votes));
}

/// The block calls `function(i, keys[i])` for each key. A thread makes several loads before it waits for the first, or
/// too few would be under way to keep memory busy.
template <class Function>
__device__ void for_each_key(const unsigned* keys, unsigned count, Function function) {
  constexpr unsigned batch = 4;
  unsigned i = threadIdx.x;
  for (; i + (batch - 1) * blockDim.x < count; i += batch * blockDim.x) {
    unsigned held[batch];
    for (unsigned k = 0; k < batch; ++k) held[k] = keys[i + k * blockDim.x];
    for (unsigned k = 0; k < batch; ++k) function(i + k * blockDim.x, held[k]);
  }
  for (; i < count; i += blockDim.x) function(i, keys[i]);
}

constexpr int keys_per_counting_block = 1 << 15;

template <int Bits>
__global__ void count_every_digit(const unsigned* keys, std::int64_t size, key_order order, counter* totals) {
  constexpr unsigned radix = 1 << Bits;
  constexpr unsigned passes = 32 / Bits;
  __shared__ unsigned counts[passes * radix];
  for (unsigned i = threadIdx.x; i < passes * radix; i += blockDim.x) counts[i] = 0;
  __syncthreads();  // The block's counts are cleared.

  const std::int64_t first = std::int64_t{blockIdx.x} * keys_per_counting_block;
  const int count = smaller<std::int64_t>(size - first, keys_per_counting_block);
  for_each_key(keys + first, count, [&](unsigned, unsigned key) {
    const unsigned rank = rank_of(order, key);
#pragma unroll 4
    for (unsigned pass = 0; pass < passes; ++pass) atomicAdd(&counts[pass * radix + (rank >> pass * Bits) % radix], 1U);
  });
  __syncthreads();  // The block's keys are counted.

  for (unsigned i = threadIdx.x; i < passes * radix; i += blockDim.x) {
    if (counts[i] > 0) atomicAdd(&totals[i], counter{counts[i]});
  }
}

/// For each pass and each digit, how many keys have it. Moving keys changes none of these, so one read finds them all.
template <int Bits>
counter* find_totals(call& run, const problem& job) {
  auto* totals = cleared_scratch<counter>(run, 32 / Bits << Bits);
  launch(run, count_every_digit<Bits>, {divide_up(job.size, keys_per_counting_block), 512},
         static_cast<const unsigned*>(job.in.keys), job.size, job.order, totals);
  return totals;
}

// A count shares one word with its state, so no fence is needed between them. A word of zero has nothing yet.
constexpr std::uint64_t own_count = 1;      ///< Of one tile.
constexpr std::uint64_t running_count = 2;  ///< Up to the tile's end.

__device__ inline void publish(std::uint64_t* word, std::uint64_t state, std::uint64_t count) {
  store_relaxed(word, count << 2 | state);
}

struct published {
  std::uint64_t count;
  bool running;
};

__device__ inline published wait_for(const std::uint64_t* word) {
  std::uint64_t seen = 0;
  while (seen == 0) seen = load_relaxed(word);
  return {seen >> 2, (seen & running_count) != 0};
}

}  // namespace
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
