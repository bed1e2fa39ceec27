// Naive: a thread for each item. A warp reads 32 neighbours in a row, which for 4-byte items is 4 sectors, but writes
// them down a column, which is 32 sectors of which it fills an eighth each. tiled.cu makes the writes neighbours too.
#include "patterns/transpose/teaching.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void naive_transpose(problem job) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t column = thread % job.columns;
  const std::int64_t row = thread / job.columns % job.rows;
  const std::int64_t batch = thread / job.columns / job.rows;
  if (batch >= job.batches) return;
  const matrix<const T> in(job.in, batch);
  const matrix<T> out(job.out, batch);
  out(column, row) = in(row, column);
}

std::int64_t blocks_for(const problem& job) {
  return divide_up(job.batches * job.rows * job.columns, block_size_or(job.rung, usual_threads));
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return first_unmet({item_is_one_word(job),
                      options_in_range(job.rung),
                      {blocks_for(job) <= INT32_MAX, "it takes at most 2^31 - 1 blocks"}});
}

void solve(call& run, const problem& job) {
  with_word(job.item_bytes, [&]<class T>(T) {
    launch(run, naive_transpose<T>, {blocks_for(job), block_size_or(job.rung, usual_threads)}, job);
  });
}

}  // namespace

extern const variant<problem> naive{.name = "naive",
                                    .idea = "A thread for each item: reads run along rows, and writes down columns.",
                                    .takes_block_size = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
