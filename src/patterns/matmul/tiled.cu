// Tiled: the block goes along k in phases. In each, its threads load one item each of a tile of a and a tile of b into
// shared memory, and then all use them. That divides the loads from global memory by the tile's side. But the side is
// fixed when the kernel is compiled, whatever GPU it meets. device_tiles.cu asks the GPU.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

template <class T, int Side>
__global__ void multiply_tiles(tiled_products<T> all) {
  __shared__ T a_tile[Side][Side];
  __shared__ T b_tile[Side][Side];
  const product<T> mine = all.of_this_block();
  const int row = threadIdx.x / Side;
  const int column = threadIdx.x % Side;

  // Past an edge, a tile is filled out with zeros, which add nothing to a sum. A thread that is past the edge of c must
  // stay: the others need the items that it loads.
  T sum = 0;
  for (std::int64_t first = 0; first < mine.a.columns; first += Side) {
    a_tile[row][column] = mine.a.has(row, first + column) ? mine.a(row, first + column) : 0;
    b_tile[row][column] = mine.b.has(first + row, column) ? mine.b(first + row, column) : 0;
    __syncthreads();  // Both tiles are loaded.
    for (int k = 0; k < Side; ++k) sum += a_tile[row][k] * b_tile[k][column];
    __syncthreads();  // Everyone has read the tiles before anyone loads the next.
  }
  mine.write(row, column, sum);
}

int side_of(const problem& job) { return tile_or(job.rung, 16); }

/// Null for a side that was not compiled.
template <class T>
auto kernel_for(int side) -> void (*)(tiled_products<T>) {
  switch (side) {
    case 2: return multiply_tiles<T, 2>;
    case 4: return multiply_tiles<T, 4>;
    case 8: return multiply_tiles<T, 8>;
    case 16: return multiply_tiles<T, 16>;
    case 32: return multiply_tiles<T, 32>;
    default: return nullptr;
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  const int side = side_of(job);
  return unmet(job, {job, side, side}, takes_f32_or_f64(job),
               requirement{kernel_for<float>(side) != nullptr, "it takes a tile of 2, 4, 8, 16 or 32"});
}

void solve(call& run, const problem& job) {
  const int side = side_of(job);
  const tile_grid grid(job, side, side);
  with_f32_or_f64(job, [&]<class T>(T) { launch(run, kernel_for<T>(side), {grid.blocks, side * side}, {job, grid}); });
}

}  // namespace

extern const variant<problem> tiled{
    .name = "tiled",
    .idea = "A block loads square tiles into shared memory, and each item serves a whole row or column of threads.",
    .improves_on = "thread_per_element",
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
