// Coarsened: a block makes four tiles of c that lie side by side, and a thread one item in each. They all need the same
// tile of a, so it is loaded once and not four times, and an item of it is read once for four multiply-adds. But each
// multiply-add still reads an item of b from shared memory, which is slower than the arithmetic. register_tiles.cu
// reuses both operands.
#include "patterns/matmul/tile_walk.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int side = 32;
constexpr int threads = side * side;
constexpr int factor = 4;

template <class T>
__global__ void __launch_bounds__(threads) multiply_wide_tiles(tiled_products<T> all) {
  alignas(16) __shared__ T a_tile[side][side + 4];
  __shared__ T b_tiles[side][factor * side + 1];
  const product<T> mine = all.of_this_block();
  const int row = threadIdx.x / side;
  const int column = threadIdx.x % side;

  T sums[factor] = {};
  for (std::int64_t first = 0; first < mine.a.columns; first += side) {
    load_tile<side, threads>(a_tile, mine.a.from(0, first));
    load_tile<factor * side, threads>(b_tiles, mine.b.from(first, 0));
    __syncthreads();  // The tiles are loaded.
#pragma unroll
    for (int k = 0; k < side; ++k) {
      const T from_a = a_tile[row][k];
      for (int tile = 0; tile < factor; ++tile) sums[tile] += from_a * b_tiles[k][tile * side + column];
    }
    __syncthreads();  // Everyone has read the tiles before anyone loads the next.
  }
  for (int tile = 0; tile < factor; ++tile) mine.write(row, tile * side + column, sums[tile]);
}

tile_grid grid_of(const problem& job) { return {job, side, factor * side}; }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, grid_of(job), takes_f32_or_f64(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid = grid_of(job);
  with_f32_or_f64(job, [&]<class T>(T) { launch(run, multiply_wide_tiles<T>, {grid.blocks, threads}, {job, grid}); });
}

}  // namespace

extern const variant<problem> coarsened{
    .name = "coarsened",
    .idea = "A block makes four tiles side by side, which share one tile of the first operand.",
    .improves_on = "corner_turning",
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
