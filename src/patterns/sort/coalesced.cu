// Coalesced: a block splits its tile in shared memory, and writes it as two long runs, a warp to neighbouring places.
// The runs' places come from a scanned table of each tile's counts. That takes a second read, but no block waits for
// another. There are still 32 passes; multi_bit.cu makes 8.
#include "patterns/sort/coalesced.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

__global__ void scatter_two_runs(const unsigned* keys, std::int64_t size, digit_rule<1> bit_of, const counter* places,
                                 unsigned* out) {
  unsigned* tile = dynamic_shared<unsigned>();
  const unsigned t = threadIdx.x;
  const bool has_key = t < keys_in_tile(size, blockDim.x);
  const unsigned key = has_key ? keys[std::int64_t{blockIdx.x} * blockDim.x + t] : 0;
  const counter first_zero = places[table_index(0)];
  const counter first_one = places[table_index(1)];

  // Threads past the end count as ones, so their places stay at the end of the tile.
  const unsigned zeros = split_tile(key, !has_key || bit_of(key) == 1, tile);
  if (has_key) out[t < zeros ? first_zero + t : first_one + (t - zeros)] = tile[t];
}

void solve(call& run, const problem& job) {
  const int threads = threads_to_hold(job, 512);
  sort_by_table<1>(run, job, threads, threads, bytes_of<unsigned>(threads), scatter_two_runs);
}

}  // namespace

extern const variant<problem> coalesced{
    .name = "coalesced",
    .idea = "A block splits its tile in shared memory, and writes two runs to places from a scanned table.",
    .improves_on = "one_kernel",
    .takes_block_size = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job, has_whole_warps(job)); },
    .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
