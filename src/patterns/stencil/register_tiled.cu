// Register tiled: a marching thread keeps the cells before and behind its own in registers, and shared memory holds
// just the plane that is being made, whose cells the threads do share. That takes a third to a ninth of the shared
// memory, and fewer reads of it. What remains is that each load is of one cell, with two barriers before the next, and
// that every step takes the whole grid through global memory.
#include "patterns/stencil/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {
namespace {

template <class Sweep>
__global__ void __launch_bounds__(most_threads) register_tiled_stencil(Sweep step, tiling tiles) {
  using item = typename Sweep::item;
  constexpr int radius = Sweep::radius;
  constexpr int y_radius = Sweep::y_radius;
  const box tile = tiles.tile;
  const tiling::corner corner = tiles.corner_of_block();
  const box own = tiles.place_of_thread();
  const std::int64_t y = corner.y + own.y;
  const std::int64_t x = corner.x + own.x;

  const auto plane = [&](int row, int column) -> item& {
    return dynamic_shared<item>()[(y_radius + row) * (tile.x + 2 * radius) + radius + column];
  };
  const auto load = [&](std::int64_t z, int row, int column) {
    const bool exists = step.contains(z, corner.y + row, corner.x + column);
    return exists ? step.in(z, corner.y + row, corner.x + column) : item{};
  };

  item queue[2 * radius + 1] = {};  // The thread's own cell will be in the middle.
#pragma unroll
  for (int k = 0; k < 2 * radius; ++k) queue[k + 1] = load(corner.z - radius + k, own.y, own.x);

  for (std::int64_t z = corner.z; z < smaller(corner.z + tile.z, step.depth); ++z) {
#pragma unroll
    for (int k = 0; k < 2 * radius; ++k) queue[k] = queue[k + 1];
    queue[2 * radius] = load(z + radius, own.y, own.x);

    // A star needs the halo's four sides, and not its corners.
    plane(own.y, own.x) = queue[radius];
    for (int k = own.x; k < 2 * radius; k += tile.x) {
      const int column = k < radius ? k - radius : tile.x + k - radius;
      plane(own.y, column) = load(z, own.y, column);
    }
    for (int k = own.y; k < 2 * y_radius; k += tile.y) {
      const int row = k < radius ? k - radius : tile.y + k - radius;
      plane(row, own.x) = load(z, row, own.x);
    }
    __syncthreads();  // The plane is whole.
    const auto at = [&](int dz, int dy, int dx) {
      return dy == 0 && dx == 0 ? queue[radius + dz] : plane(own.y + dy, own.x + dx);
    };
    if (step.contains(z, y, x)) step.out(z, y, x) = step.changes(z, y, x) ? step.next(at) : queue[radius];
    __syncthreads();  // Everyone has read it before it is replaced.
  }
}

int shared_items(const problem& job) {
  const box held = marching_tiles(job).tile.with_halo(job.dimensions, job.radius);
  return held.y * held.x;
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet_by_options(job)) return reason;
  return unmet(limits, job, marching_tiles(job), shared_items(job));
}

void solve(call& run, const problem& job) {
  const tiling tiles = marching_tiles(job);
  const launch_shape shape{tiles.blocks(), tiles.tile.y * tiles.tile.x, shared_items(job) * size_of(job.type)};
  for_each_step(run, job, [&]<class Sweep>(const Sweep& step) {
    launch(run, register_tiled_stencil<Sweep>, shape, step, tiles);
  });
}

}  // namespace

extern const variant<problem> register_tiled{
    .name = "register_tiled",
    .idea = "A thread keeps its neighbours along z in registers, and one plane is shared.",
    .improves_on = "coarsened",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
