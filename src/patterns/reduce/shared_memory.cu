// The convergent tree in shared memory: each thread adds two items as it loads them, and the rest stays on the chip.
// Global memory is read once and the input survives. But a barrier spans only one block, so this sums at most 2,048
// items, on one multiprocessor. many_blocks.cu uses the whole GPU.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void shared_memory_sum(const In* in, unsigned size, Sum* out) {
  Sum* partial = dynamic_shared<Sum>();
  const unsigned t = threadIdx.x;
  Sum sum = 0;
  if (t < size) sum += in[t];
  if (t + blockDim.x < size) sum += in[t + blockDim.x];
  partial[t] = sum;

  for (unsigned stride = blockDim.x / 2; stride >= 1; stride /= 2) {
    __syncthreads();  // The sums that this round reads are written.
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) *out = partial[0];
}

void solve(call& run, const problem& job) {
  const int threads = threads_for_pairs(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, shared_memory_sum<In, Sum>, {1, threads, bytes_of<Sum>(threads)}, in, size_in(job), out);
  });
}

}  // namespace

extern const variant<problem> shared_memory{.name = "shared_memory",
                                            .idea = "The tree moves to shared memory, so global memory is read once.",
                                            .improves_on = "convergent_last",
                                            .takes_block_size = true,
                                            .declines = one_block_declines,
                                            .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
