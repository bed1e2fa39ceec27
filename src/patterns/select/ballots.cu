// Ballots: a warp votes on 32 items at once, and counting the votes of the earlier lanes is a whole scan in one
// instruction. So only one count for each warp's span goes through memory and the scan. But every item is read twice,
// once to count and once to move it. one_kernel.cu reads it once.
#include "patterns/select/teaching.cuh"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {
namespace {

__device__ std::int64_t span_number() { return (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp_size; }

/// A span is `tile` rows of 32 items.
template <class Item>
__global__ void count_spans(const Item* in, std::int64_t size, int tile, range_test<Item> keeps, std::int64_t* counts) {
  const std::int64_t span = span_number();
  int kept = 0;
  for (int row = 0; row < tile; ++row) {
    const std::int64_t i = (span * tile + row) * warp_size + lane_index();
    kept += __popc(__ballot_sync(all_lanes, i < size && keeps(in[i])));
  }
  if (lane_index() == 0) counts[span] = kept;
}

template <class Item>
__global__ void move_spans(const Item* in, std::int64_t size, int tile, range_test<Item> keeps,
                           const std::int64_t* kept_up_to, Item* out, std::int64_t* count) {
  const std::int64_t span = span_number();
  std::int64_t place = span == 0 ? 0 : kept_up_to[span - 1];
  for (int row = 0; row < tile; ++row) {
    const std::int64_t i = (span * tile + row) * warp_size + lane_index();
    const Item item = i < size ? in[i] : Item{};
    const bool kept = i < size && keeps(item);
    const unsigned votes = __ballot_sync(all_lanes, kept);
    if (kept) out[place + votes_before(votes)] = item;
    place += __popc(votes);
    if (i == size - 1) *count = place;
  }
}

void solve(call& run, const problem& job) {
  const std::int64_t size = job.in.size;
  const int threads = block_size_or(job.rung, 256);
  const int tile = tile_or(job.rung, 16);
  const launch_shape grid{divide_up(size, threads * tile), threads};
  const std::int64_t spans = grid.blocks * (threads / warp_size);
  with_arrays(run, job, [&]<class Item>(const Item* in, const range_test<Item>& keeps, Item* out) {
    auto* counts = run.scratch<std::int64_t>(spans);
    launch(run, count_spans<Item>, grid, in, size, tile, keeps, counts);
    inclusive_sum(run, counts, spans);
    launch(run, move_spans<Item>, grid, in, size, tile, keeps, counts, out, job.count);
  });
}

}  // namespace

extern const variant<problem> ballots{
    .name = "ballots",
    .idea = "A warp ranks its items by ballot, so only each warp's count is scanned.",
    .improves_on = "flag_scan_scatter",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job, has_whole_warps(job)); },
    .run = solve};

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
