// Fused: a block makes several steps on its tile while it marches, so the grids in between never reach global memory.
// Each step has its own queue of registers, and runs a radius behind the step before it, which feeds it. Cells on the
// tile's rim lack neighbours, and each step spoils a further ring of them, so tiles overlap and write only their
// middles. Much of the work is done twice, and now the instructions are the limit: the tuned kernel needs far fewer.
#include "patterns/stencil/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {
namespace {

/// A launch makes as many steps as spoil no more than this of the rim.
constexpr int margin = 4;

template <class Sweep>
__global__ void __launch_bounds__(most_threads) fused_stencil(Sweep step, tiling middles, int steps) {
  using item = typename Sweep::item;
  constexpr int radius = Sweep::radius;
  constexpr int levels = margin / radius;
  constexpr int lag = levels * radius;
  constexpr int y_margin = Sweep::dimensions == 3 ? margin : 0;
  const box tile = middles.tile.with_halo(Sweep::dimensions, margin);
  const tiling::corner corner = middles.corner_of_block();
  const int row = static_cast<int>(threadIdx.x) / tile.x;
  const int column = static_cast<int>(threadIdx.x) % tile.x;
  const std::int64_t y = corner.y - y_margin + row;
  const std::int64_t x = corner.x - margin + column;
  const auto within = [&](int rows, int columns) {
    return row >= rows && row < tile.y - rows && column >= columns && column < tile.x - columns;
  };

  __shared__ item planes[levels][most_threads];
  item queues[levels][2 * radius + 1] = {};
  for (std::int64_t z = corner.z - lag; z < smaller(corner.z + middles.tile.z, step.depth) + lag; ++z) {
    item value = step.contains(z, y, x) ? step.in(z, y, x) : item{};
#pragma unroll
    for (int level = 0; level < levels; ++level) {
#pragma unroll
      for (int k = 0; k < 2 * radius; ++k) queues[level][k] = queues[level][k + 1];
      planes[level][threadIdx.x] = queues[level][radius];
    }
    __syncthreads();  // The middle plane of every step is whole.

#pragma unroll
    for (int level = 0; level < levels; ++level) {
      item* const queue = queues[level];
      queue[2 * radius] = value;
      const auto at = [&](int dz, int dy, int dx) {
        return dy == 0 && dx == 0 ? queue[radius + dz] : planes[level][(row + dy) * tile.x + column + dx];
      };
      const bool changes = within(Sweep::y_radius, radius) && step.changes(z - (level + 1) * radius, y, x);
      value = level < steps && changes ? step.next(at) : queue[radius];
    }
    if (z - lag >= corner.z && within(y_margin, margin) && step.contains(z - lag, y, x))
      step.out(z - lag, y, x) = value;
    __syncthreads();  // Everyone has read the planes before they are replaced.
  }
}

/// With their margins, tiles are 32 × 32, or rows of 256.
tiling middles_of(const problem& job) {
  const int planes = tile_or(job.rung, 64);
  constexpr int side = 32 - 2 * margin;
  return tiling_of(job, job.dimensions == 3 ? box{planes, side, side} : box{planes, 1, 256 - 2 * margin});
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet_by_options(job)) return reason;
  return unmet(limits, job, middles_of(job), 0);
}

void solve(call& run, const problem& job) {
  const tiling middles = middles_of(job);
  const box tile = middles.tile.with_halo(job.dimensions, margin);
  for_each_pass(run, job, passes_for(job, margin / job.radius), [&](const problem& pass) {
    with_sweep(pass, [&]<class Sweep>(const Sweep& step) {
      launch(run, fused_stencil<Sweep>, {middles.blocks(), tile.y * tile.x}, step, middles,
             static_cast<int>(pass.steps));
    });
  });
}

}  // namespace

extern const variant<problem> fused{.name = "fused",
                                    .idea = "A block makes up to four steps on its tile, and the tiles overlap.",
                                    .improves_on = "register_tiled",
                                    .takes_tile = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
