// A thread for each column of c. Now the lanes of a warp all read the same item of a, and neighbouring items of b and
// c, so every access is coalesced. But a few thousand columns are a few thousand threads, and a GPU needs a hundred
// times as many to hide the time that a load takes. thread_per_element.cu has them.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void __launch_bounds__(most_threads, 1) multiply_columns(tiled_products<T> all) {
  const product<T> mine = all.of_this_block();
  const int column = threadIdx.x;
  if (column >= mine.c.columns) return;
  for (std::int64_t row = 0; row < mine.c.rows; ++row) {
    T sum = 0;
#pragma unroll 32  // So that many loads are on their way at once.
    for (std::int64_t k = 0; k < mine.a.columns; ++k) sum += mine.a(row, k) * mine.b(k, column);
    mine.write(row, column, sum);
  }
}

int threads_of(const problem& job) { return block_size_or(job.rung, 64); }

tile_grid grid_of(const problem& job) { return {job, job.m, threads_of(job)}; }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, grid_of(job), takes_f32_or_f64(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid = grid_of(job);
  with_f32_or_f64(job,
                  [&]<class T>(T) { launch(run, multiply_columns<T>, {grid.blocks, threads_of(job)}, {job, grid}); });
}

}  // namespace

extern const variant<problem> thread_per_column{
    .name = "thread_per_column",
    .idea = "A thread makes a whole column, so a warp's accesses are coalesced.",
    .improves_on = "thread_per_row",
    .takes_block_size = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
