// Corner turning: the thread that loads an item need not be one that uses it. If an operand is column-major, the
// threads swap roles to load its tile, so that a warp goes down a column and reads neighbouring addresses. The tile
// comes out the same, and so does the arithmetic. Every block still loads its own copy of a tile that its neighbours
// load too. coarsened.cu shares it.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int side = 32;

/// Loads side × side items.
template <class T, int Pitch>
__device__ void load_coalesced(T (&tile)[side][Pitch], const matrix<const T>& source) {
  const int warp = threadIdx.x / side;
  const int lane = threadIdx.x % side;
  const int row = source.column_major() ? lane : warp;
  const int column = source.column_major() ? warp : lane;
  tile[row][column] = source.has(row, column) ? source(row, column) : 0;
}

template <class T>
__global__ void __launch_bounds__(side* side) multiply_turned_tiles(tiled_products<T> all) {
  // Padding spreads a column over the banks. That of a keeps its rows aligned, to be read four items at a time.
  alignas(16) __shared__ T a_tile[side][side + 4];
  __shared__ T b_tile[side][side + 1];
  const product<T> mine = all.of_this_block();
  const int row = threadIdx.x / side;
  const int column = threadIdx.x % side;

  T sum = 0;
  for (std::int64_t first = 0; first < mine.a.columns; first += side) {
    load_coalesced(a_tile, mine.a.from(0, first));
    load_coalesced(b_tile, mine.b.from(first, 0));
    __syncthreads();  // Both tiles are loaded.
    for (int k = 0; k < side; ++k) sum += a_tile[row][k] * b_tile[k][column];
    __syncthreads();  // Everyone has read the tiles before anyone loads the next.
  }
  mine.write(row, column, sum);
}

tile_grid grid_of(const problem& job) { return {job, side, side}; }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, grid_of(job), takes_f32_or_f64(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid = grid_of(job);
  with_f32_or_f64(job,
                  [&]<class T>(T) { launch(run, multiply_turned_tiles<T>, {grid.blocks, side * side}, {job, grid}); });
}

}  // namespace

extern const variant<problem> corner_turning{
    .name = "corner_turning",
    .idea = "Tiles are loaded in the direction in which they lie, so a column-major operand is coalesced too.",
    .improves_on = "device_tiles",
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
