// Pairs: a thread for each item below the diagonal, which swaps it with its mirror image. No two threads share an item,
// so nothing needs a barrier, and a closed form numbers the triangle, so no thread is idle. But a warp's items above
// the diagonal lie down a column, a sector each. swapped_tiles.cu turns them in shared memory.
#include "patterns/transpose_in_place/teaching.cuh"

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void swap_pairs(problem job, std::int64_t per_matrix) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread >= job.batches * per_matrix) return;
  const matrix<T> items(job.items, thread / per_matrix);
  // The triangle below the diagonal is the one on and below the diagonal of a smaller square, moved down a row.
  const place pair = triangle_place(thread % per_matrix);
  const std::int64_t row = pair.row + 1;
  const T below = items(row, pair.column);
  items(row, pair.column) = items(pair.column, row);
  items(pair.column, row) = below;
}

std::int64_t blocks_for(const problem& job) {
  return divide_up(job.batches * triangle_size(job.rows - 1), block_size_or(job.rung, usual_threads));
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  if (!job.square()) return takes_squares;
  return first_unmet({transpose::item_is_one_word(job.onto_itself()),
                      options_in_range(job.rung),
                      {blocks_for(job) <= INT32_MAX, "it takes at most 2^31 - 1 blocks"}});
}

void solve(call& run, const problem& job) {
  with_word(job.item_bytes, [&]<class T>(T) {
    launch(run, swap_pairs<T>, {blocks_for(job), block_size_or(job.rung, usual_threads)}, job,
           triangle_size(job.rows - 1));
  });
}

}  // namespace

extern const variant<problem> pairs{.name = "pairs",
                                    .idea = "A thread for each pair across the diagonal, found in closed form.",
                                    .takes_block_size = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
