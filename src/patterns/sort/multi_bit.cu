// Four bits a pass: a block splits its tile four times in shared memory, and the table has a row for each of the 16
// digits. Keys cross global memory a quarter as often. But a run is now a sixteenth of a tile, and each key pays for a
// thread's whole part in four sums across the block. coarsened.cu spreads both over more keys.
#include "patterns/sort/multi_bit.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

__global__ void scatter_runs(const unsigned* keys, std::int64_t size, digit_rule<digit_bits> digit_of,
                             const counter* places, unsigned* out) {
  unsigned* tile = dynamic_shared<unsigned>();
  const unsigned t = threadIdx.x;
  const unsigned count = keys_in_tile(size, blockDim.x);
  unsigned key = t < count ? keys[std::int64_t{blockIdx.x} * blockDim.x + t] : 0;
  for (int bit = 0; bit < digit_bits; ++bit) {
    split_tile(key, t >= count || (digit_of(key) >> bit & 1) == 1, tile);
    key = tile[t];
  }
  write_runs(tile, count, digit_of, places, out);
}

void solve(call& run, const problem& job) {
  const int threads = threads_to_hold(job, 512);
  sort_by_table<digit_bits>(run, job, threads, threads, bytes_of<unsigned>(threads), scatter_runs);
}

}  // namespace

extern const variant<problem> multi_bit{
    .name = "multi_bit",
    .idea = "Four bits a pass: four splits in shared memory, and a table with 16 counts for each tile.",
    .improves_on = "coalesced",
    .takes_block_size = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job, has_whole_warps(job)); },
    .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
