// A thread for each item of c, in square blocks: enough threads to fill any GPU. But each multiply-add still takes two
// loads from global memory, a quarter of an operation for each byte of f32, and the threads of a block ask for the same
// items over and over. tiled.cu loads them once.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void multiply_elements(tiled_products<T> all) {
  const product<T> mine = all.of_this_block();
  const auto side = static_cast<int>(all.grid.tile_columns);
  const int row = threadIdx.x / side;
  const int column = threadIdx.x % side;
  if (!mine.c.has(row, column)) return;
  T sum = 0;
  for (std::int64_t k = 0; k < mine.a.columns; ++k) sum += mine.a(row, k) * mine.b(k, column);
  mine.write(row, column, sum);
}

int side_of(const problem& job) { return tile_or(job.rung, 16); }

tile_grid grid_of(const problem& job) { return {job, side_of(job), side_of(job)}; }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, grid_of(job), takes_f32_or_f64(job), requirement{side_of(job) <= 32, "it takes a tile of 1 to 32"});
}

void solve(call& run, const problem& job) {
  const tile_grid grid = grid_of(job);
  with_f32_or_f64(job, [&]<class T>(T) {
    launch(run, multiply_elements<T>, {grid.blocks, side_of(job) * side_of(job)}, {job, grid});
  });
}

}  // namespace

extern const variant<problem> thread_per_element{.name = "thread_per_element",
                                                 .idea = "A thread makes one item of the output.",
                                                 .improves_on = "thread_per_column",
                                                 .takes_tile = true,
                                                 .declines = declines,
                                                 .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
