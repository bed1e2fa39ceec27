// The mirror image of convergent.cu: each round folds the lower half of the sums onto the upper half, and the total
// ends in the last item. It is no faster. What prevents divergence is that the threads that work are neighbours, at
// whichever end. Every round still goes through global memory. shared_memory.cu keeps the sums on the chip.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class Sum>
__global__ void convergent_last_sum(Sum* items, Sum* out) {
  const unsigned t = threadIdx.x;
  const unsigned own = blockDim.x + t;
  for (unsigned stride = blockDim.x; stride >= 1; stride /= 2) {
    if (t >= blockDim.x - stride) items[own] += items[own - stride];
    __syncthreads();  // This round's sums are written before the next round reads them.
  }
  if (t == blockDim.x - 1) *out = items[own];
}

void solve(call& run, const problem& job) {
  const int threads = threads_for_pairs(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, convergent_last_sum<Sum>, {1, threads}, padded_copy<Sum>(run, in, size_in(job), threads), out);
  });
}

}  // namespace

extern const variant<problem> convergent_last{.name = "convergent_last",
                                              .idea = "The mirror image: the sums gather at the last item.",
                                              .improves_on = "convergent",
                                              .takes_block_size = true,
                                              .declines = one_block_declines,
                                              .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
