// Padded: as tiled.cu, but each row of the tile has one unused item at its end. A column then steps through all the
// banks, and a warp reads it in one turn. What still limits it is that each load and store moves one small item,
// and that a tile's edges cut through sectors unless the pitch is aligned. The tuned kernel moves 16 aligned bytes.
#include "patterns/transpose/teaching.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void padded_transpose(problem job, int side) {
  T* const tile = dynamic_shared<T>();
  const int pitch = side + 1;
  const auto [batch, top, left] = corner_of_block(job, side);
  const matrix<const T> in(job.in, batch);
  const matrix<T> out(job.out, batch);
  const auto rows = static_cast<int>(smaller<std::int64_t>(side, job.rows - top));
  const auto columns = static_cast<int>(smaller<std::int64_t>(side, job.columns - left));
  const thread_rows threads(side);

  for (int x = threads.x; x < columns; x += threads.width) {
#pragma unroll 4
    for (int y = threads.y; y < rows; y += threads.height) tile[y * pitch + x] = in(top + y, left + x);
  }
  __syncthreads();  // A thread writes out items that others have read.
  for (int y = threads.x; y < rows; y += threads.width) {
#pragma unroll 4
    for (int x = threads.y; x < columns; x += threads.height) out(left + x, top + y) = tile[y * pitch + x];
  }
}

void solve(call& run, const problem& job) {
  const int side = tile_or(job.rung, usual_tile);
  const int threads = block_size_or(job.rung, usual_tile_threads);
  with_word(job.item_bytes, [&]<class T>(T) {
    launch(run, padded_transpose<T>, {tile_count(job, side), threads, bytes_of<T>(side * (side + 1))}, job, side);
  });
}

}  // namespace

extern const variant<problem> padded{
    .name = "padded",
    .idea = "One spare item in each row of the tile spreads a column over all the banks.",
    .improves_on = "tiled",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = [](const device_limits& limits, const problem& job) { return unmet_by_tiles(limits, job, 1, 1); },
    .run = solve};

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
