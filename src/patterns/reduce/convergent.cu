// Convergent pairs: each round folds the upper half of the sums onto the lower half.
// The threads that work stay side by side, so whole warps drop out and loads coalesce; only the last five rounds
// diverge. Every round still goes through global memory. shared_memory.cu keeps the sums on the chip.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class Sum>
__global__ void convergent_sum(Sum* items, Sum* out) {
  const unsigned t = threadIdx.x;
  for (unsigned stride = blockDim.x; stride >= 1; stride /= 2) {
    if (t < stride) items[t] += items[t + stride];
    __syncthreads();  // This round's sums are written before the next round reads them.
  }
  if (t == 0) *out = items[0];
}

void solve(call& run, const problem& job) {
  const int threads = threads_for_pairs(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, convergent_sum<Sum>, {1, threads}, padded_copy<Sum>(run, in, size_in(job), threads), out);
  });
}

}  // namespace

extern const variant<problem> convergent{.name = "convergent",
                                         .idea = "The stride halves, so the threads that work stay side by side.",
                                         .improves_on = "interleaved",
                                         .takes_block_size = true,
                                         .declines = one_block_declines,
                                         .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
