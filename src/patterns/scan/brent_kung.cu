// Brent-Kung: a reduction tree leaves the sums of 2, 4, 8... items at the ends of their spans, and a second tree hands
// them down to the places between. That is under 2n additions, where Kogge-Stone makes n log2(n). But it takes twice
// the rounds, in most of which most threads idle, and its strides collide in the banks. three_phase.cu keeps all busy.
#include "patterns/scan/teaching.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void brent_kung_scan(const In* in, Sum* out, unsigned size, bool exclusive) {
  Sum* partial = dynamic_shared<Sum>();
  const unsigned t = threadIdx.x;
  const unsigned section = 2 * blockDim.x;
  const unsigned shift = exclusive ? 1 : 0;  // An exclusive scan is the same scan of items moved one place right.
  for (unsigned i = t; i < section; i += blockDim.x) {
    partial[i] = i >= shift && i < size ? static_cast<Sum>(in[i - shift]) : Sum{};
  }

  // Thread t takes the t-th span of each round, so the threads that work are neighbours.
  for (unsigned stride = 1; stride <= blockDim.x; stride *= 2) {
    __syncthreads();  // The sums of both halves of each span are written.
    const unsigned last = 2 * stride * (t + 1) - 1;
    if (last < section) partial[last] += partial[last - stride];
  }
  for (unsigned stride = section / 4; stride >= 1; stride /= 2) {
    __syncthreads();  // The end of each span holds its final sum.
    const unsigned last = 2 * stride * (t + 1) - 1;
    if (last + stride < section) partial[last + stride] += partial[last];
  }
  __syncthreads();  // Other threads finished the sums that this one stores.
  for (unsigned i = t; i < size; i += blockDim.x) out[i] = partial[i];
}

int threads_for(const problem& job) { return power_of_two_above(smaller(threads_to_hold(job, 2), most_threads)); }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, block_size_is_power_of_two(job.rung),
               requirement{size_in(job) <= 2 * threads_for(job),
                           "it is one block, so it takes two items for each thread, and at most 2,048"});
}

void solve(call& run, const problem& job) {
  const int threads = threads_for(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, brent_kung_scan<In, Sum>, {1, threads, bytes_of<Sum>(2 * threads)}, in, out, size_in(job),
           job.exclusive);
  });
}

}  // namespace

extern const variant<problem> brent_kung{.name = "brent_kung",
                                         .idea = "A tree up and a tree down: 2n additions in place of n log n.",
                                         .improves_on = "double_buffered",
                                         .takes_block_size = true,
                                         .declines = declines,
                                         .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
