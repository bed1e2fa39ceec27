// Private copies in global memory: each block counts into a copy of the bins, and a second kernel adds the copies up.
// A thread now queues only behind those that share its copy, and any number of bins works. But every atomic still
// travels to the L2 cache. private_shared.cu keeps them in the multiprocessor.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void private_global_count(const T* values, std::int64_t size, bins_for<T> edges, counter* copies,
                                     int copy_count) {
  counter* own = copies + blockIdx.x % copy_count * edges.bins;
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) {
    const int bin = edges.bin_of(values[i]);
    if (bin >= 0) atomicAdd(&own[bin], counter{1});
  }
}

__global__ void add_copies(const counter* copies, int copy_count, int bins, counter* counts) {
  const int bin = blockIdx.x * blockDim.x + threadIdx.x;
  if (bin < bins) {
    counter count = 0;
    for (int copy = 0; copy < copy_count; ++copy) count += copies[copy * bins + bin];
    counts[bin] = count;
  }
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 1024);
  const std::int64_t blocks = divide_up(job.size, threads);
  // Copies must be cleared and added up, and should stay in the cache. Past 256 of them, or 8 MB, blocks share.
  const auto copy_count = static_cast<int>(smaller<std::int64_t>(blocks, clamped((1 << 20) / job.bins, 1, 256)));
  auto* copies = cleared_scratch<counter>(run, copy_count * job.bins);
  with_arrays(run, job, [&]<class T>(const T* values, const bins_for<T>& edges, counter* counts) {
    launch(run, private_global_count<T>, {blocks, threads}, values, job.size, edges, copies, copy_count);
    launch(run, add_copies, {divide_up(job.bins, threads), threads}, copies, copy_count, job.bins, counts);
  });
}

}  // namespace

extern const variant<problem> private_global{
    .name = "private_global",
    .idea = "Blocks count into copies of the bins in global memory, which are then added up.",
    .improves_on = "global_atomics",
    .takes_block_size = true,
    .declines = global_rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
