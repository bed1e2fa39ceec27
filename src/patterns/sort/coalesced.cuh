// A pass in three steps: count each tile's digits, scan the counts, and let each block sort its tile in shared memory
// and write it out as runs. coalesced.cu does that for one bit, and the next two rungs for several.
#pragma once

#include "patterns/sort/one_kernel.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

/// The table has a row for each digit and a column for each tile, which is the order of their runs in the output. So
/// its scan gives the place of each run.
__device__ inline std::int64_t table_index(unsigned digit) { return std::int64_t{digit} * gridDim.x + blockIdx.x; }

/// How many keys this block's tile has: `length`, unless it is the last.
__device__ inline unsigned keys_in_tile(std::int64_t size, unsigned length) {
  return smaller<std::int64_t>(size - std::int64_t{blockIdx.x} * length, length);
}

template <int Bits>
__global__ void count_tiles(const unsigned* keys, std::int64_t size, unsigned length, digit_rule<Bits> digit_of,
                            counter* table) {
  __shared__ unsigned counts[1 << Bits];
  if (threadIdx.x < 1 << Bits) counts[threadIdx.x] = 0;
  __syncthreads();  // The tile's counts are cleared.
  for_each_key(keys + std::int64_t{blockIdx.x} * length, keys_in_tile(size, length),
               [&](unsigned, unsigned key) { atomicAdd(&counts[digit_of(key)], 1U); });
  __syncthreads();  // The tile's keys are counted.
  if (threadIdx.x < 1 << Bits) table[table_index(threadIdx.x)] = counts[threadIdx.x];
}

/// Sorts with `scatter(keys, size, digit_of, places, out, rest...)`, which has a block for each tile of `length` keys.
template <int Bits, class Kernel, class... Rest>
void sort_by_table(call& run, const problem& job, int threads, int length, int shared_bytes, Kernel scatter,
                   Rest... rest) {
  const std::int64_t tiles = divide_up(job.size, length);
  auto* table = run.scratch<counter>(tiles << Bits);
  for_each_pass<Bits>(run, job, [&](const unsigned* from, unsigned* to, const digit_rule<Bits>& digit_of) {
    launch(run, count_tiles<Bits>, {tiles, smaller(threads, 128)}, from, job.size, length, digit_of, table);
    exclusive_sum(run, table, tiles << Bits);
    launch(run, scatter, {tiles, threads, shared_bytes}, from, job.size, digit_of, table, to, rest...);
  });
}

/// Puts each thread's key in `tile`, zeros before ones and otherwise in order. Returns the number of zeros.
__device__ inline unsigned split_tile(unsigned key, bool is_one, unsigned* tile) {
  const block_sums<unsigned> ones = count_in_block(is_one);
  const unsigned zeros = blockDim.x - ones.total;
  tile[is_one ? zeros + ones.before : threadIdx.x - ones.before] = key;
  __syncthreads();  // Every key is in its place.
  return zeros;
}

}  // namespace
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
