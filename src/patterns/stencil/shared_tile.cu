// Shared tile: a block loads its box of cells, with a halo around it, into shared memory, and each thread finds its
// neighbours there. But a block has at most 1,024 threads, which makes a small box in three dimensions: 32 × 4 × 4
// cells need 34 × 6 × 6 loads, so most of what is loaded is halo. coarsened.cu makes the box deep.
#include "patterns/stencil/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {
namespace {

template <class Sweep>
__global__ void __launch_bounds__(most_threads) shared_tile_stencil(Sweep step, tiling tiles) {
  constexpr int radius = Sweep::radius;
  constexpr int y_radius = Sweep::y_radius;
  auto* const tile = dynamic_shared<typename Sweep::item>();
  const box held = tiles.tile.with_halo(Sweep::dimensions, radius);
  const tiling::corner corner = tiles.corner_of_block();
  const box own = tiles.place_of_thread();

  for (int plane = own.z; plane < held.z; plane += tiles.tile.z) {
    for (int row = own.y; row < held.y; row += tiles.tile.y) {
      for (int column = own.x; column < held.x; column += tiles.tile.x) {
        const std::int64_t z = corner.z - radius + plane;
        const std::int64_t y = corner.y - y_radius + row;
        const std::int64_t x = corner.x - radius + column;
        if (step.contains(z, y, x)) tile[(plane * held.y + row) * held.x + column] = step.in(z, y, x);
      }
    }
  }
  __syncthreads();  // A thread's neighbours were loaded by others.

  const std::int64_t z = corner.z + own.z;
  const std::int64_t y = corner.y + own.y;
  const std::int64_t x = corner.x + own.x;
  const auto at = [&](int dz, int dy, int dx) {
    return tile[((radius + own.z + dz) * held.y + y_radius + own.y + dy) * held.x + radius + own.x + dx];
  };
  if (step.contains(z, y, x)) step.out(z, y, x) = step.changes(z, y, x) ? step.next(at) : at(0, 0, 0);
}

int shared_items(const problem& job) { return thread_boxes(job).tile.with_halo(job.dimensions, job.radius).volume(); }

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet_by_options(job)) return reason;
  return unmet(limits, job, thread_boxes(job), shared_items(job));
}

void solve(call& run, const problem& job) {
  const tiling tiles = thread_boxes(job);
  const launch_shape shape{tiles.blocks(), tiles.tile.volume(), shared_items(job) * size_of(job.type)};
  for_each_step(run, job,
                [&]<class Sweep>(const Sweep& step) { launch(run, shared_tile_stencil<Sweep>, shape, step, tiles); });
}

}  // namespace

extern const variant<problem> shared_tile{.name = "shared_tile",
                                          .idea = "A block loads a box of cells and its halo into shared memory.",
                                          .improves_on = "basic",
                                          .takes_block_size = true,
                                          .declines = declines,
                                          .run = solve};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
