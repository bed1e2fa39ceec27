// Tiled: a block reads a square tile along its rows into shared memory, and writes the tile's columns along the rows of
// the output. Both sides of global memory are now coalesced. But the strided access has only moved: a column of a tile
// of 32 words a row lies in one bank, so a warp takes 32 turns to read it. padded.cu mends that.
#include "patterns/transpose/teaching.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void tiled_transpose(problem job, int side) {
  T* const tile = dynamic_shared<T>();
  const auto [batch, top, left] = corner_of_block(job, side);
  const matrix<const T> in(job.in, batch);
  const matrix<T> out(job.out, batch);
  const auto rows = static_cast<int>(smaller<std::int64_t>(side, job.rows - top));
  const auto columns = static_cast<int>(smaller<std::int64_t>(side, job.columns - left));
  const thread_rows threads(side);

  for (int x = threads.x; x < columns; x += threads.width) {
#pragma unroll 4
    for (int y = threads.y; y < rows; y += threads.height) tile[y * side + x] = in(top + y, left + x);
  }
  __syncthreads();  // A thread writes out items that others have read.
  for (int y = threads.x; y < rows; y += threads.width) {
#pragma unroll 4
    for (int x = threads.y; x < columns; x += threads.height) out(left + x, top + y) = tile[y * side + x];
  }
}

void solve(call& run, const problem& job) {
  const int side = tile_or(job.rung, usual_tile);
  const int threads = block_size_or(job.rung, usual_tile_threads);
  with_word(job.item_bytes, [&]<class T>(T) {
    launch(run, tiled_transpose<T>, {tile_count(job, side), threads, bytes_of<T>(side * side)}, job, side);
  });
}

}  // namespace

extern const variant<problem> tiled{
    .name = "tiled",
    .idea = "A tile turns in shared memory, so reads and writes both run along rows.",
    .improves_on = "naive",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = [](const device_limits& limits, const problem& job) { return unmet_by_tiles(limits, job, 1, 0); },
    .run = solve};

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
