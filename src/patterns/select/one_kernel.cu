// One kernel: each warp packs its kept items into shared memory, the block scans the warps' counts, and a decoupled
// look-back finds how many the earlier blocks kept. Every item is read once, and written in whole rows. But a block
// idles while it looks back. The tuned kernel counts its next tile first, so it need not wait.
#include "patterns/select/teaching.cuh"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {
namespace {

// A block publishes a count in one word with what it means, so no fence is needed. Zero means nothing yet.
constexpr counter own_count = counter{1} << 62;
constexpr counter running_count = counter{1} << 63;

/// A warp calls it, and each lane looks at one block: 32 blocks at a time, back to the nearest running count.
__device__ counter kept_before(counter* published, unsigned number) {
  counter sum = 0;
  unsigned running = 0;
  for (std::int64_t other = std::int64_t{number} - 1 - lane_index(); running == 0; other -= warp_size) {
    counter word = other < 0 ? running_count : 0;
    while (word == 0) word = atomicAdd(&published[other], counter{0});
    running = __ballot_sync(all_lanes, word >= running_count);
    if (votes_before(running) == 0) sum += word % own_count;
  }
  return uniform(warp_fold(sum, [](counter a, counter b) { return a + b; }));
}

template <class Item>
__global__ void select_in_one_kernel(const Item* in, std::int64_t size, int tile, range_test<Item> keeps,
                                     counter* next_number, counter* published, Item* out, std::int64_t* count) {
  __shared__ unsigned number;
  __shared__ int warp_counts[most_threads / warp_size];
  __shared__ counter warp_places[most_threads / warp_size];
  const int warps = static_cast<int>(blockDim.x) / warp_size;
  const int lane = lane_index();
  Item* packed = dynamic_shared<Item>() + warp_index() * tile * warp_size;

  // Numbers go out as blocks start, so a block waits only for blocks that are running.
  if (threadIdx.x == 0) number = static_cast<unsigned>(atomicAdd(next_number, counter{1}));
  __syncthreads();  // The block's number is written.

  const std::int64_t span = std::int64_t{number} * warps + warp_index();
  int filled = 0;
  for (int row = 0; row < tile; ++row) {
    const std::int64_t i = (span * tile + row) * warp_size + lane;
    const Item item = i < size ? in[i] : Item{};
    const bool kept = i < size && keeps(item);
    const unsigned votes = __ballot_sync(all_lanes, kept);
    if (kept) packed[filled + votes_before(votes)] = item;
    filled += __popc(votes);
  }
  if (lane == 0) warp_counts[warp_index()] = filled;
  __syncthreads();  // Every warp's count is written.

  if (warp_index() == 0) {
    const lane_prefix<int> block =
        warp_scan(lane < warps ? warp_counts[lane] : 0, 0, [](int a, int b) { return a + b; });
    if (lane == 0) atomicExch(&published[number], own_count + block.total);
    const counter before = kept_before(published, number);
    if (lane == 0) atomicExch(&published[number], running_count + before + block.total);
    if (lane == 0 && number == gridDim.x - 1) *count = static_cast<std::int64_t>(before + block.total);
    warp_places[lane] = before + block.exclusive;
  }
  __syncthreads();  // Every warp's place is written.

  for (int slot = lane; slot < filled; slot += warp_size) out[warp_places[warp_index()] + slot] = packed[slot];
}

int threads_of(const problem& job) { return block_size_or(job.rung, 256); }
int tile_of(const problem& job) { return tile_or(job.rung, 16); }

const char* declines(const device_limits& limits, const problem& job) {
  const std::int64_t section = std::int64_t{threads_of(job)} * tile_of(job);
  return unmet(job, has_whole_warps(job),
               requirement{fits_shared_memory(limits, section, size_of(job.in.type)),
                           "it takes a block size times tile that fits in shared memory"});
}

void solve(call& run, const problem& job) {
  const int section = threads_of(job) * tile_of(job);
  const std::int64_t blocks = divide_up(job.in.size, section);
  with_arrays(run, job, [&]<class Item>(const Item* in, const range_test<Item>& keeps, Item* out) {
    auto* words = cleared_scratch<counter>(run, 1 + blocks);
    launch(run, select_in_one_kernel<Item>, {blocks, threads_of(job), bytes_of<Item>(section)}, in, job.in.size,
           tile_of(job), keeps, words, words + 1, out, job.count);
  });
}

}  // namespace

extern const variant<problem> one_kernel{
    .name = "one_kernel",
    .idea = "Packs kept items in shared memory, and looks back at earlier blocks' counts for their place.",
    .improves_on = "ballots",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
