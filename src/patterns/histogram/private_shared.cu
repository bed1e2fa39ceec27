// A private copy in shared memory: each block counts there, then adds its bins to the global ones.
// An atomic in shared memory takes a few cycles, not hundreds. But a block clears and merges every bin to count only
// one value a thread. contiguous.cu spreads that cost over more values.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void private_shared_count(const T* values, std::int64_t size, bins_for<T> edges, counter* counts) {
  unsigned* own = dynamic_shared<unsigned>();
  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();  // The block's bins are cleared.

  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) {
    const int bin = edges.bin_of(values[i]);
    if (bin >= 0) atomicAdd(&own[bin], 1U);
  }
  __syncthreads();  // The block's values are counted.

  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) {
    if (own[bin] > 0) atomicAdd(&counts[bin], counter{own[bin]});
  }
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 1024);
  const launch_shape grid{divide_up(job.size, threads), threads, bytes_of<unsigned>(job.bins)};
  with_arrays(run, job, [&]<class T>(const T* values, const bins_for<T>& edges, counter* counts) {
    launch(run, private_shared_count<T>, grid, values, job.size, edges, counts);
  });
}

}  // namespace

extern const variant<problem> private_shared{
    .name = "private_shared",
    .idea = "Each block counts in shared memory, then adds its bins to the global ones.",
    .improves_on = "private_global",
    .takes_block_size = true,
    .declines = shared_rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
