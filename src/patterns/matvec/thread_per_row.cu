// A thread for each item of y: the dot product of its row with x. No item of the matrix is used twice, so tiling has
// nothing to save, and the best that any kernel can do is to read the matrix at the speed of memory. This one does not.
// The lanes of a warp read addresses a whole row apart, and a few thousand rows are too few threads to hide a load's
// delay. The tuned kernel shares each row among many threads.
#include "patterns/matmul/teaching.cuh"
#include "patterns/matvec/problem.hpp"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void dot_own_row(matmul::tiled_products<T> all) {
  const matmul::product<T> mine = all.of_this_block();  // b is x and c is y, each with one column.
  const int row = threadIdx.x;
  if (row >= mine.a.rows) return;
  T sum = 0;
  for (std::int64_t k = 0; k < mine.a.columns; ++k) sum += mine.a(row, k) * mine.b(k, 0);
  mine.write(row, 0, sum);
}

int threads_of(const problem& job) { return block_size_or(job.rung, 64); }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return matmul::unmet(job, {job, threads_of(job), 1}, matmul::takes_f32_or_f64(job));
}

void solve(call& run, const problem& job) {
  const matmul::tile_grid grid(job, threads_of(job), 1);
  matmul::with_f32_or_f64(
      job, [&]<class T>(T) { launch(run, dot_own_row<T>, {grid.blocks, threads_of(job)}, {job, grid}); });
}

}  // namespace

extern const variant<problem> thread_per_row{.name = "thread_per_row",
                                             .idea = "A thread makes the dot product of one row with the vector.",
                                             .takes_block_size = true,
                                             .declines = declines,
                                             .run = solve};

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
