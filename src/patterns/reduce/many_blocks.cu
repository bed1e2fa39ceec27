// Many blocks: each sums its own segment in shared memory, then adds that to one total with an atomic.
// Any size now works, on every multiprocessor, though floats are added in whatever order the blocks finish. A thread
// loads just two items and then idles through most of the tree. coarsened.cu gives it more to do.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void many_blocks_sum(const In* in, std::int64_t size, total_for<Sum>* total) {
  Sum* partial = dynamic_shared<Sum>();
  const unsigned t = threadIdx.x;
  const std::int64_t i = std::int64_t{2} * blockDim.x * blockIdx.x + t;
  Sum sum = 0;
  if (i < size) sum += in[i];
  if (i + blockDim.x < size) sum += in[i + blockDim.x];
  partial[t] = sum;

  for (unsigned stride = blockDim.x / 2; stride >= 1; stride /= 2) {
    __syncthreads();  // The sums that this round reads are written.
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, is_sum(job), block_size_is_power_of_two(job.rung));
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  const std::int64_t blocks = divide_up(size_in(job), 2 * threads);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    through_total(run, out, [&](total_for<Sum>* total) {
      launch(run, many_blocks_sum<In, Sum>, {blocks, threads, bytes_of<Sum>(threads)}, in, size_in(job), total);
    });
  });
}

}  // namespace

extern const variant<problem> many_blocks{.name = "many_blocks",
                                          .idea = "Each block sums a segment and adds it to the total with an atomic.",
                                          .improves_on = "shared_memory",
                                          .takes_block_size = true,
                                          .declines = declines,
                                          .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
