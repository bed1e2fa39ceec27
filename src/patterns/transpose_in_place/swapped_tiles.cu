// Swapped tiles: the closed form now numbers tiles, and a block takes one from on or below the diagonal together with
// its mirror image. It reads both into padded shared memory, and writes each, turned, where the other was. All of
// global memory is then read and written along rows. The tuned kernel does the same with 16 bytes to an access.
#include "patterns/transpose_in_place/teaching.cuh"

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void swap_mirror_tiles(problem job, int side, unsigned per_matrix) {
  const int pitch = side + 1;
  T* const lower = dynamic_shared<T>();
  T* const upper = lower + side * pitch;
  const matrix<T> items(job.items, blockIdx.x / per_matrix);
  const place pair = triangle_place(blockIdx.x % per_matrix);
  const std::int64_t top = pair.row * side;
  const std::int64_t left = pair.column * side;
  const bool has_mirror = top != left;  // A tile on the diagonal is its own.

  for (int index = threadIdx.x; index < side * side; index += blockDim.x) {
    const int y = index / side;
    const int x = index % side;
    if (top + y < job.rows && left + x < job.rows) lower[y * pitch + x] = items(top + y, left + x);
    if (has_mirror && top + x < job.rows) upper[y * pitch + x] = items(left + y, top + x);
  }
  __syncthreads();  // Both tiles are read before either is overwritten.
  for (int index = threadIdx.x; index < side * side; index += blockDim.x) {
    const int y = index / side;
    const int x = index % side;
    if (left + y < job.rows && top + x < job.rows) items(left + y, top + x) = lower[x * pitch + y];
    if (has_mirror && top + y < job.rows) items(top + y, left + x) = upper[x * pitch + y];
  }
}

const char* declines(const device_limits& limits, const problem& job) {
  return job.square() ? transpose::unmet_by_tiles(limits, job.onto_itself(), 2, 1) : takes_squares;
}

void solve(call& run, const problem& job) {
  const int side = tile_or(job.rung, usual_tile);
  const int threads = block_size_or(job.rung, usual_threads);
  const std::int64_t per_matrix = triangle_size(divide_up(job.rows, side));
  with_word(job.item_bytes, [&]<class T>(T) {
    launch(run, swap_mirror_tiles<T>, {job.batches * per_matrix, threads, bytes_of<T>(2 * side * (side + 1))}, job,
           side, static_cast<unsigned>(per_matrix));
  });
}

}  // namespace

extern const variant<problem> swapped_tiles{.name = "swapped_tiles",
                                            .idea = "A block swaps two mirror tiles by way of shared memory.",
                                            .improves_on = "pairs",
                                            .takes_block_size = true,
                                            .takes_tile = true,
                                            .declines = declines,
                                            .run = solve};

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
