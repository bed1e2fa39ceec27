// One item a thread: the first kernel that anyone writes. Neighbouring threads take neighbouring items, so a warp's
// accesses coalesce. But a thread has only two small loads in flight, too few bytes to cover memory's latency, and it
// is started and retired for a single operation. coarsened.cu gives it more to do.
#include "patterns/map/teaching.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void map_one_item(arithmetic function, const T* a, const T* b, T* out, std::int64_t size) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) out[i] = function(a[i], b[i]);  // The last block may reach past the end.
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  with_pointers(job, [&]<class T>(const T* a, const T* b, T* out) {
    launch(run, map_one_item<T>, {divide_up(job.size, threads), threads}, job.function, a, b, out, job.size);
  });
}

}  // namespace

extern const variant<problem> thread_per_item{.name = "thread_per_item",
                                              .idea = "Each thread computes one item.",
                                              .takes_block_size = true,
                                              .declines = why_declined,
                                              .run = solve};

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
