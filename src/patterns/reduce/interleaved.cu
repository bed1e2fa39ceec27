// Interleaved pairs: thread t owns item 2t, and in each round the owners that remain add the sum to their right.
// log2(n) rounds replace the serial loop's n steps. But the threads that still work drift apart, so every warp
// diverges and its loads scatter. convergent.cu keeps them together.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class Sum>
__global__ void interleaved_sum(Sum* items, Sum* out) {
  const unsigned t = threadIdx.x;
  for (unsigned stride = 1; stride <= blockDim.x; stride *= 2) {
    if (t % stride == 0) items[2 * t] += items[2 * t + stride];
    __syncthreads();  // This round's sums are written before the next round reads them.
  }
  if (t == 0) *out = items[0];
}

void solve(call& run, const problem& job) {
  const int threads = threads_for_pairs(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, interleaved_sum<Sum>, {1, threads}, padded_copy<Sum>(run, in, size_in(job), threads), out);
  });
}

}  // namespace

extern const variant<problem> interleaved{.name = "interleaved",
                                          .idea = "One block adds neighbours in pairs, then pairs of pairs, in place.",
                                          .takes_block_size = true,
                                          .declines = one_block_declines,
                                          .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
