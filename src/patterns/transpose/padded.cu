// Padded: as tiled.cu, but each row of the tile has one unused item at its end. A column then steps through all the
// banks, and a warp reads it in one turn. What still limits it is that a thread has one small load in flight at a time,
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

  for (int index = threadIdx.x; index < side * side; index += blockDim.x) {
    const int y = index / side;
    const int x = index % side;
    if (top + y < job.rows && left + x < job.columns) tile[y * pitch + x] = in(top + y, left + x);
  }
  __syncthreads();  // A thread writes out items that others have read.
  for (int index = threadIdx.x; index < side * side; index += blockDim.x) {
    const int x = index / side;
    const int y = index % side;
    if (top + y < job.rows && left + x < job.columns) out(left + x, top + y) = tile[y * pitch + x];
  }
}

void solve(call& run, const problem& job) {
  const int side = tile_or(job.rung, usual_tile);
  const int threads = block_size_or(job.rung, usual_threads);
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
