// A chunk for each thread: it scans its chunk into the output, one thread scans the chunks' totals, and each thread
// then raises its chunk, in place, by all that came before. That is only 2n additions. But neighbouring threads work a
// chunk apart, so no access coalesces, and the middle step is serial. kogge_stone.cu does that step in parallel.
#include "patterns/scan/teaching.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void thread_chunks_scan(const In* in, Sum* out, unsigned size, bool exclusive) {
  Sum* totals = dynamic_shared<Sum>();
  const unsigned t = threadIdx.x;
  const unsigned chunk = divide_up(size, blockDim.x);
  const unsigned first = t * chunk;
  const unsigned end = smaller(first + chunk, size);

  Sum sum = empty_sum<Sum>(exclusive);
  for (unsigned i = first; i < end; ++i) {
    const Sum before = sum;
    sum += in[i];
    out[i] = exclusive ? before : sum;
  }
  totals[t] = sum;
  __syncthreads();  // Every chunk's total is written.

  if (t == 0) {
    for (unsigned other = 1; other < blockDim.x; ++other) totals[other] += totals[other - 1];
  }
  __syncthreads();  // The totals are scanned.

  if (t > 0) {
    const Sum carry = totals[t - 1];
    for (unsigned i = first; i < end; ++i) out[i] += carry;
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, requirement{size_in(job) <= 1 << 20, "it is one block, so it takes at most 1,048,576 items"});
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, thread_chunks_scan<In, Sum>, {1, threads, bytes_of<Sum>(threads)}, in, out, size_in(job),
           job.exclusive);
  });
}

}  // namespace

extern const variant<problem> thread_chunks{
    .name = "thread_chunks",
    .idea = "One block: each thread scans a chunk, then adds the totals before it, in place.",
    .takes_block_size = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
