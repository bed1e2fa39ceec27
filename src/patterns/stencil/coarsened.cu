// Coarsened: a block's threads cover one plane of a tile, and march along z through the others; in two dimensions they
// cover a row and march down. The tile can be deep, so less of it is halo, and shared memory holds only the planes
// within the radius. Yet a value in any plane but the middle one is read by one thread alone. register_tiled.cu leaves
// those with that thread.
#include "patterns/stencil/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {
namespace {

template <class Sweep>
__global__ void __launch_bounds__(most_threads) coarsened_stencil(Sweep step, tiling tiles) {
  constexpr int radius = Sweep::radius;
  constexpr int y_radius = Sweep::y_radius;
  const box held = tiles.tile.with_halo(Sweep::dimensions, radius);
  const tiling::corner corner = tiles.corner_of_block();
  const box own = tiles.place_of_thread();
  const std::int64_t y = corner.y + own.y;
  const std::int64_t x = corner.x + own.x;

  // Planes count from the tile's first. They lie in a ring, where each new one takes the place of the oldest.
  const auto ring = [&](int plane, int row, int column) -> auto& {
    const int slot = (plane + radius) % (2 * radius + 1);
    return dynamic_shared<typename Sweep::item>()[(slot * held.y + y_radius + row) * held.x + radius + column];
  };
  const auto load = [&](int plane) {
    for (int row = own.y - y_radius; row < tiles.tile.y + y_radius; row += tiles.tile.y) {
      for (int column = own.x - radius; column < tiles.tile.x + radius; column += tiles.tile.x) {
        if (!step.contains(corner.z + plane, corner.y + row, corner.x + column)) continue;
        ring(plane, row, column) = step.in(corner.z + plane, corner.y + row, corner.x + column);
      }
    }
  };

  for (int plane = -radius; plane < radius; ++plane) load(plane);
  for (int plane = 0; plane < tiles.tile.z && corner.z + plane < step.depth; ++plane) {
    const std::int64_t z = corner.z + plane;
    load(plane + radius);
    __syncthreads();  // The newest plane is whole.
    const auto at = [&](int dz, int dy, int dx) { return ring(plane + dz, own.y + dy, own.x + dx); };
    if (step.contains(z, y, x)) step.out(z, y, x) = step.changes(z, y, x) ? step.next(at) : at(0, 0, 0);
    __syncthreads();  // Everyone has read the oldest plane before it is replaced.
  }
}

int shared_items(const problem& job) {
  const box held = marching_tiles(job).tile.with_halo(job.dimensions, job.radius);
  return (2 * job.radius + 1) * held.y * held.x;
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet_by_options(job)) return reason;
  return unmet(limits, job, marching_tiles(job), shared_items(job));
}

void solve(call& run, const problem& job) {
  const tiling tiles = marching_tiles(job);
  const launch_shape shape{tiles.blocks(), tiles.tile.y * tiles.tile.x, shared_items(job) * size_of(job.type)};
  for_each_step(run, job,
                [&]<class Sweep>(const Sweep& step) { launch(run, coarsened_stencil<Sweep>, shape, step, tiles); });
}

}  // namespace

extern const variant<problem> coarsened{.name = "coarsened",
                                        .idea = "Threads march along z, with a few planes in shared memory.",
                                        .improves_on = "shared_tile",
                                        .takes_block_size = true,
                                        .takes_tile = true,
                                        .declines = declines,
                                        .run = solve};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
