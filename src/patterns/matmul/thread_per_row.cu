// A thread for each row of c: the serial program's outer loop, shared out. The lanes of a warp all read the same item
// of b, but their items of a and c lie a whole row apart, so each costs a memory transaction of its own.
// thread_per_column.cu turns that round.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void __launch_bounds__(most_threads, 1) multiply_rows(tiled_products<T> all) {
  const product<T> mine = all.of_this_block();
  const int row = threadIdx.x;
  if (row >= mine.c.rows) return;
  for (std::int64_t column = 0; column < mine.c.columns; ++column) {
    T sum = 0;
#pragma unroll 32  // So that many loads are on their way at once.
    for (std::int64_t k = 0; k < mine.a.columns; ++k) sum += mine.a(row, k) * mine.b(k, column);
    mine.write(row, column, sum);
  }
}

int threads_of(const problem& job) { return block_size_or(job.rung, 64); }

tile_grid grid_of(const problem& job) { return {job, threads_of(job), job.n}; }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, grid_of(job), takes_f32_or_f64(job));
}

void solve(call& run, const problem& job) {
  const tile_grid grid = grid_of(job);
  with_f32_or_f64(job, [&]<class T>(T) { launch(run, multiply_rows<T>, {grid.blocks, threads_of(job)}, {job, grid}); });
}

}  // namespace

extern const variant<problem> thread_per_row{.name = "thread_per_row",
                                             .idea = "A thread makes a whole row of the output.",
                                             .takes_block_size = true,
                                             .declines = declines,
                                             .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
