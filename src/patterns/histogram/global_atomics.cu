// Global atomics: a thread for each value adds one to its bin.
// A plain `++` would lose counts when two threads read the same old count; the atomic makes them take turns. So the
// whole GPU queues for a few addresses, and more so the more skewed the data. private_global.cu shortens the queues.
#include "patterns/histogram/teaching.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void global_atomics_count(const T* values, std::int64_t size, bins_for<T> edges, counter* counts) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) {
    const int bin = edges.bin_of(values[i]);
    if (bin >= 0) atomicAdd(&counts[bin], counter{1});
  }
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 1024);
  with_arrays(run, job, [&]<class T>(const T* values, const bins_for<T>& edges, counter* counts) {
    launch(run, global_atomics_count<T>, {divide_up(job.size, threads), threads}, values, job.size, edges, counts);
  });
}

}  // namespace

extern const variant<problem> global_atomics{
    .name = "global_atomics",
    .idea = "A thread for each value, and an atomic on its bin in global memory.",
    .takes_block_size = true,
    .declines = global_rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
