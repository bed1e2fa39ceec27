// Warp tiles, and asynchronous copies. Each warp takes a compact 32 × 64 of the block's tile, and each lane four 4 × 4
// pieces of that, so a warp's read of shared memory is one run of neighbours, with no bank conflict. There are two sets
// of tiles: the next is copied in, past the registers, while this one is multiplied, and one barrier does for a phase.
// What limits it now is that an instruction makes only one multiply-add for each lane. In mma.cu it makes 64.
#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

#include "patterns/matmul/tile_walk.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int side = 128;
constexpr int depth = 16;
constexpr int warp_rows = 32;
constexpr int warp_columns = 64;
constexpr int threads = (side / warp_rows) * (side / warp_columns) * warp_size;
constexpr int piece = 4;
constexpr int own = 2 * piece;

using tile = float[depth][side + 4];

__device__ void start_copy(tile& to, const matrix<const float>& source) {
  walk_tile<depth, side, threads>(source, [&](int row, int column, const float* address, bool present) {
    copy_async<sizeof(float)>(&to[row][column], address, present);
  });
}

/// A lane's items of one row of a tile: a piece at `first`, and another `gap` further on.
__device__ void read_pieces(float (&items)[own], const float* first, int gap) {
  for (int half = 0; half < 2; ++half) {
    const auto loaded = pack<float, piece>::load(first + half * gap).unpack();
    for (int item = 0; item < piece; ++item) items[half * piece + item] = loaded.items[item];
  }
}

__global__ void __launch_bounds__(threads, 2) multiply_by_warps(tiled_products<float> all) {
  alignas(16) __shared__ tile a_tiles[2];  // Transposed.
  alignas(16) __shared__ tile b_tiles[2];
  const product<float> mine = all.of_this_block();
  const auto start_copies = [&](int set, std::int64_t first) {
    start_copy(a_tiles[set], mine.a.from(0, first).transposed());
    start_copy(b_tiles[set], mine.b.from(first, 0));
    close_copy_group();
  };
  constexpr int warps_across = side / warp_columns;
  constexpr int lanes_across = warp_columns / own;
  const int row = warp_index() / warps_across * warp_rows + lane_index() / lanes_across * piece;
  const int column = warp_index() % warps_across * warp_columns + lane_index() % lanes_across * piece;

  float sums[own][own] = {};
  if (mine.a.columns > 0) start_copies(0, 0);
  int set = 0;
  for (std::int64_t first = 0; first < mine.a.columns; first += depth, set ^= 1) {
    wait_for_copy_groups<0>();
    __syncthreads();  // Everyone's copies to this set have landed, and everyone has finished with the other.
    if (first + depth < mine.a.columns) start_copies(set ^ 1, first + depth);
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      float from_a[own];
      float from_b[own];
      read_pieces(from_a, &a_tiles[set][k][row], warp_rows / 2);
      read_pieces(from_b, &b_tiles[set][k][column], warp_columns / 2);
      for (int i = 0; i < own; ++i) {
        for (int j = 0; j < own; ++j) sums[i][j] += from_a[i] * from_b[j];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < own; ++i) {
#pragma unroll
    for (int j = 0; j < own; ++j) {
      mine.write(row + i / piece * (warp_rows / 2) + i % piece, column + j / piece * (warp_columns / 2) + j % piece,
                 sums[i][j]);
    }
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, {job, side, side}, takes_f32(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid(job, side, side);
  launch(run, multiply_by_warps, {grid.blocks, threads}, {job, grid});
}

}  // namespace

extern const variant<problem> warp_tiles{
    .name = "warp_tiles",
    .idea = "Each warp has a compact tile, and the next tiles are copied in while these are multiplied.",
    .improves_on = "register_tiles",
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
