// Aggregation: while a thread meets the same bin again it counts in a register, and the streak costs one atomic.
// That pays on data with long streaks, and costs a comparison on the rest. Loads are still one value wide, and the
// bins must fit in shared memory; the tuned kernel mends both.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void aggregated_count(const T* values, std::int64_t size, bins_for<T> edges, counter* counts) {
  unsigned* own = dynamic_shared<unsigned>();
  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();  // The block's bins are cleared.

  int streak_bin = -1;
  unsigned streak = 0;
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size; i += stride) {
    const int bin = edges.bin_of(values[i]);
    if (bin != streak_bin) {
      if (streak_bin >= 0) atomicAdd(&own[streak_bin], streak);
      streak_bin = bin;
      streak = 0;
    }
    ++streak;
  }
  if (streak_bin >= 0) atomicAdd(&own[streak_bin], streak);
  __syncthreads();  // The block's values are counted.

  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) {
    if (own[bin] > 0) atomicAdd(&counts[bin], counter{own[bin]});
  }
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 1024);
  const int tile = tile_or(job.rung, 32);
  const launch_shape grid{divide_up(job.size, threads * tile), threads, bytes_of<unsigned>(job.bins)};
  with_arrays(run, job, [&]<class T>(const T* values, const bins_for<T>& edges, counter* counts) {
    launch(run, aggregated_count<T>, grid, values, job.size, edges, counts);
  });
}

}  // namespace

extern const variant<problem> aggregated{
    .name = "aggregated",
    .idea = "A thread counts a streak of one bin in a register, and makes one atomic for it.",
    .improves_on = "interleaved",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = shared_rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
