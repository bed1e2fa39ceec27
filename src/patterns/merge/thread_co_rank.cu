// A co-rank for each thread: a thread owns a stretch of the output, finds by binary search where that starts in each
// input, and merges it serially. No thread waits for another. But every search goes through global memory, and
// neighbouring threads read and write far apart. tiled.cu moves the searches and the reads to shared memory.
#include "patterns/merge/teaching.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {
namespace {

template <class Key, class Less>
__global__ void merge_by_thread(sorted<const Key*> a, sorted<const Key*> b, Key* out, int per_thread, Less less) {
  const std::int64_t first = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * per_thread;
  merge_stretch(a, b, out, first, smaller(first + per_thread, a.size + b.size), less);
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 128);
  const int per_thread = tile_or(job.rung, 7);
  with_arrays(job, [&]<class Key, class Less>(sorted<const Key*> a, sorted<const Key*> b, Key* out, Less less) {
    launch(run, merge_by_thread<Key, Less>, {divide_up(job.size(), threads * per_thread), threads}, a, b, out,
           per_thread, less);
  });
}

}  // namespace

extern const variant<problem> thread_co_rank{
    .name = "thread_co_rank",
    .idea = "Each thread searches for the start of its stretch of the output, and merges it.",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job); },
    .run = solve};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
