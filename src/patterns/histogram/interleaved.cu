// Interleaved coarsening: each thread counts `tile` values that lie a whole grid apart.
// Neighbouring lanes read neighbouring values, so every load coalesces. On skewed data the lanes still queue for the
// same few bins. aggregated.cu makes fewer atomics there.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void interleaved_count(const T* values, std::int64_t size, bins_for<T> edges, counter* counts) {
  unsigned* own = dynamic_shared<unsigned>();
  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();  // The block's bins are cleared.

  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size; i += stride) {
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
  const int tile = tile_or(job.rung, 32);
  const launch_shape grid{divide_up(job.size, threads * tile), threads, bytes_of<unsigned>(job.bins)};
  with_arrays(run, job, [&]<class T>(const T* values, const bins_for<T>& edges, counter* counts) {
    launch(run, interleaved_count<T>, grid, values, job.size, edges, counts);
  });
}

}  // namespace

extern const variant<problem> interleaved{.name = "interleaved",
                                          .idea = "A thread's values lie a grid apart, so a warp's loads coalesce.",
                                          .improves_on = "contiguous",
                                          .takes_block_size = true,
                                          .takes_tile = true,
                                          .declines = shared_rung_declines,
                                          .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
