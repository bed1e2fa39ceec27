// Contiguous coarsening: each thread counts a run of `tile` values, as a thread on a CPU would.
// There are `tile` times fewer copies to clear and merge. But the lanes of a warp now read a run apart, so one load
// touches up to 32 sectors. interleaved.cu shares out the same values so that loads coalesce.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void contiguous_count(const T* values, std::int64_t size, int tile, bins_for<T> edges, counter* counts) {
  unsigned* own = dynamic_shared<unsigned>();
  for (int bin = threadIdx.x; bin < edges.bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();  // The block's bins are cleared.

  const std::int64_t first = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * tile;
  const std::int64_t end = smaller(first + tile, size);
  for (std::int64_t i = first; i < end; ++i) {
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
    launch(run, contiguous_count<T>, grid, values, job.size, tile, edges, counts);
  });
}

}  // namespace

extern const variant<problem> contiguous{
    .name = "contiguous",
    .idea = "Each thread counts a run of values, so there are fewer copies to merge.",
    .improves_on = "private_shared",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = shared_rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
