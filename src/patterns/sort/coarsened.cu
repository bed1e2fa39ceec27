// Coarsened: each thread takes several neighbouring keys through the splits, and only its count of ones goes into the
// block's sum. Runs are that many times longer, and the table that much smaller. But a pass still reads the keys twice,
// and each further bit of a digit would cost another split. onesweep.cu reads once, and ranks 8 bits in one step.
#include "patterns/sort/multi_bit.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

__global__ void scatter_long_runs(const unsigned* keys, std::int64_t size, digit_rule<digit_bits> digit_of,
                                  const counter* places, unsigned* out, unsigned keys_each) {
  const unsigned length = blockDim.x * keys_each;
  const unsigned count = keys_in_tile(size, length);
  unsigned* tile = dynamic_shared<unsigned>();
  for_each_key(keys + std::int64_t{blockIdx.x} * length, count, [&](unsigned i, unsigned key) { tile[i] = key; });
  __syncthreads();  // Loads coalesce, so other threads loaded this thread's keys.

  // With an odd number of keys each, the threads of a warp start in different banks.
  const unsigned first = threadIdx.x * keys_each;
  const unsigned end = smaller(first + keys_each, count);
  static_assert(digit_bits % 2 == 0, "The splits go back and forth between two tiles, and must end in the first.");
#pragma unroll 1
  for (int bit = 0; bit < digit_bits; ++bit) {
    const unsigned* from = tile + bit % 2 * length;
    unsigned* to = tile + (bit + 1) % 2 * length;
    unsigned own_ones = 0;
    for (unsigned i = first; i < end; ++i) own_ones += digit_of(from[i]) >> bit & 1;
    const block_sums<unsigned> ones = sum_in_block(own_ones);

    unsigned next_zero = first - ones.before;
    unsigned next_one = count - ones.total + ones.before;
    for (unsigned i = first; i < end; ++i) {
      const unsigned key = from[i];
      to[(digit_of(key) >> bit & 1) == 1 ? next_one++ : next_zero++] = key;
    }
    __syncthreads();  // Every key is in its place.
  }
  write_runs(tile, count, digit_of, places, out);
}

/// By default, a tile of the largest block still fits in the least shared memory.
int keys_each_of(const problem& job) { return tile_or(job.rung, job.rung.block_size > 512 ? 7 : 15); }
int threads_of(const problem& job) { return threads_to_hold(job, 256, keys_each_of(job)); }

const char* declines(const device_limits& limits, const problem& job) {
  return unmet(job, has_whole_warps(job),
               requirement{fits_shared_memory(limits, std::int64_t{threads_of(job)} * keys_each_of(job), 8),
                           "it takes a block size times tile that fits in shared memory, which holds at least 8,000"});
}

void solve(call& run, const problem& job) {
  const int threads = threads_of(job);
  const int length = threads * keys_each_of(job);
  sort_by_table<digit_bits>(run, job, threads, length, bytes_of<unsigned>(2 * length), scatter_long_runs,
                            keys_each_of(job));
}

}  // namespace

extern const variant<problem> coarsened{
    .name = "coarsened",
    .idea = "Several keys for each thread: longer runs, a smaller table, and fewer sums across the block.",
    .improves_on = "multi_bit",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
