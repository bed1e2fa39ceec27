// Basic: a thread makes one cell, and loads it and its neighbours from global memory. Each value is so loaded seven
// times in the smallest 3-D star, and 25 times in the largest, and only the caches keep that from costing as much.
// shared_tile.cu loads it once for each block.
#include "patterns/stencil/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {
namespace {

template <class Sweep>
__global__ void __launch_bounds__(most_threads) basic_stencil(Sweep step, tiling tiles) {
  const tiling::corner corner = tiles.corner_of_block();
  const box own = tiles.place_of_thread();
  const std::int64_t z = corner.z + own.z;
  const std::int64_t y = corner.y + own.y;
  const std::int64_t x = corner.x + own.x;
  if (!step.contains(z, y, x)) return;

  const auto at = [&](int dz, int dy, int dx) { return step.in(z + dz, y + dy, x + dx); };
  step.out(z, y, x) = step.changes(z, y, x) ? step.next(at) : at(0, 0, 0);
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet_by_options(job)) return reason;
  return unmet(limits, job, thread_boxes(job), 0);
}

void solve(call& run, const problem& job) {
  const tiling tiles = thread_boxes(job);
  for_each_step(run, job, [&]<class Sweep>(const Sweep& step) {
    launch(run, basic_stencil<Sweep>, {tiles.blocks(), tiles.tile.volume()}, step, tiles);
  });
}

}  // namespace

extern const variant<problem> basic{.name = "basic",
                                    .idea = "A thread makes one cell from global memory.",
                                    .takes_block_size = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
