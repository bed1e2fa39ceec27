// Each bit's pass in one kernel: a block counts its ones, and looks back for the count of the blocks before it, as
// scan/look_back.cu does. A barrier across the grid would deadlock once the blocks did not all fit on the GPU. A key is
// now read and written once a pass. But a block idles while it looks back, and each warp writes two short runs that
// start and end inside sectors. coalesced.cu mends both.
#include "patterns/sort/one_kernel.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

/// The ones in the tiles before this one. A whole warp calls it, and reads 32 tiles' words at a time.
__device__ std::uint64_t look_back(const std::uint64_t* words, std::int64_t number) {
  std::uint64_t sum = 0;
  unsigned running = 0;
  for (std::int64_t other = number - 1 - lane_index(); running == 0; other -= warp_size) {
    const published seen = other >= 0 ? wait_for(&words[other]) : published{0, true};
    running = __ballot_sync(all_lanes, seen.running);
    if (votes_before(running) == 0) sum += seen.count;  // The nearest running count includes the tiles beyond it.
  }
  return warp_scan(sum, std::uint64_t{0}, add{}).total;
}

__global__ void split_by_bit(const unsigned* keys, std::int64_t size, digit_rule<1> bit_of, const counter* all_zeros,
                             unsigned* next_number, std::uint64_t* words, unsigned* out) {
  __shared__ unsigned number;
  __shared__ std::uint64_t ones_in_earlier_tiles;

  // Numbers go out as blocks start, so a block waits only for blocks that are running.
  if (threadIdx.x == 0) number = atomicAdd(next_number, 1U);
  __syncthreads();  // The block's number is written.
  const std::int64_t i = std::int64_t{number} * blockDim.x + threadIdx.x;
  const unsigned key = i < size ? keys[i] : 0;
  const bool is_one = i < size && bit_of(key) == 1;
  const block_sums<unsigned> ones = count_in_block(is_one);

  if (warp_index() == 0) {
    if (threadIdx.x == 0) publish(&words[number], own_count, ones.total);
    const std::uint64_t earlier = look_back(words, number);
    if (threadIdx.x == 0) {
      publish(&words[number], running_count, earlier + ones.total);
      ones_in_earlier_tiles = earlier;
    }
  }
  __syncthreads();  // The earlier tiles' count is written.
  const std::uint64_t before = ones_in_earlier_tiles + ones.before;
  if (i < size) out[is_one ? *all_zeros + before : i - before] = key;
}

void solve(call& run, const problem& job) {
  const int threads = threads_to_hold(job, 1024);
  const launch_shape grid{divide_up(job.size, threads), threads};
  const counter* totals = find_totals<1>(run, job);
  auto* next_numbers = cleared_scratch<unsigned>(run, job.order.bits);
  auto* words = run.scratch<std::uint64_t>(grid.blocks);
  for_each_pass<1>(run, job, [&](const unsigned* from, unsigned* to, const digit_rule<1>& bit_of) {
    run.zero(words, grid.blocks * sizeof(std::uint64_t));
    launch(run, split_by_bit, grid, from, job.size, bit_of, totals + 2 * bit_of.pass, next_numbers + bit_of.pass, words,
           to);
  });
}

}  // namespace

extern const variant<problem> one_kernel{
    .name = "one_kernel",
    .idea = "A pass is one kernel: blocks take numbers as they start, and look back for the ones before them.",
    .improves_on = "one_bit",
    .takes_block_size = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job, has_whole_warps(job)); },
    .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
