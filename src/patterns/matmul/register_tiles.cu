// Register tiles: tiling again, one level down. A thread keeps 8 × 8 items of c in registers. For each k it reads 8
// items of a and 8 of b from shared memory, and makes 64 multiply-adds of them. But a warp's reads of b meet in the
// same banks, and nothing is computed while the next tiles are on their way. warp_tiles.cu mends both.
#include "patterns/matmul/tile_walk.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int side = 128;
constexpr int depth = 16;
constexpr int own = 8;  // The side of a thread's tile.
constexpr int threads = (side / own) * (side / own);

__global__ void __launch_bounds__(threads, 2) multiply_in_registers(tiled_products<float> all) {
  // The tile of a is held transposed, so that a thread's 8 items are neighbours in both.
  alignas(16) __shared__ float a_tile[depth][side + 4];
  alignas(16) __shared__ float b_tile[depth][side + 4];
  const product<float> mine = all.of_this_block();
  const int row = threadIdx.x / (side / own) * own;
  const int column = threadIdx.x % (side / own) * own;

  float sums[own][own] = {};
  for (std::int64_t first = 0; first < mine.a.columns; first += depth) {
    load_tile<side, threads>(a_tile, mine.a.from(0, first).transposed());
    load_tile<side, threads>(b_tile, mine.b.from(first, 0));
    __syncthreads();  // Both tiles are loaded.
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      float from_a[own];
      float from_b[own];
      for (int i = 0; i < own; ++i) from_a[i] = a_tile[k][row + i];
      for (int j = 0; j < own; ++j) from_b[j] = b_tile[k][column + j];
      for (int i = 0; i < own; ++i) {
        for (int j = 0; j < own; ++j) sums[i][j] += from_a[i] * from_b[j];
      }
    }
    __syncthreads();  // Everyone has read the tiles before anyone loads the next.
  }
  // Registers have no addresses, so every loop over them must be unrolled.
#pragma unroll
  for (int i = 0; i < own; ++i) {
#pragma unroll
    for (int j = 0; j < own; ++j) mine.write(row + i, column + j, sums[i][j]);
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, {job, side, side}, takes_f32(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid(job, side, side);
  launch(run, multiply_in_registers, {grid.blocks, threads}, {job, grid});
}

}  // namespace

extern const variant<problem> register_tiles{
    .name = "register_tiles",
    .idea = "A thread keeps 8 x 8 sums in registers, so each item that it reads serves eight of them.",
    .improves_on = "coarsened",
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
