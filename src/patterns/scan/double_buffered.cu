// Kogge-Stone with two buffers: each round reads one and writes the other, and then they change places.
// No round overwrites what it reads, so one barrier a round is enough, for twice the shared memory. It still makes
// about n log2(n) additions. brent_kung.cu makes 2n.
#include "patterns/scan/teaching.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void double_buffered_scan(const In* in, Sum* out, unsigned size, bool exclusive) {
  Sum* current = dynamic_shared<Sum>();
  Sum* next = current + blockDim.x;
  const unsigned t = threadIdx.x;
  const unsigned shift = exclusive ? 1 : 0;  // An exclusive scan is the same scan of items moved one place right.
  current[t] = t >= shift && t < size ? static_cast<Sum>(in[t - shift]) : Sum{};

  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();  // The previous round has written `current`, and has finished reading `next`.
    next[t] = t >= stride ? current[t - stride] + current[t] : current[t];
    Sum* written = next;
    next = current;
    current = written;
  }
  if (t < size) out[t] = current[t];
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, requirement{size_in(job) <= threads_to_hold(job, 1),
                                "it is one block, so it takes one item for each thread, and at most 1,024"});
}

void solve(call& run, const problem& job) {
  const int threads = threads_to_hold(job, 1);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, double_buffered_scan<In, Sum>, {1, threads, bytes_of<Sum>(2 * threads)}, in, out, size_in(job),
           job.exclusive);
  });
}

}  // namespace

extern const variant<problem> double_buffered{.name = "double_buffered",
                                              .idea = "Two buffers take turns, so a round needs one barrier.",
                                              .improves_on = "kogge_stone",
                                              .takes_block_size = true,
                                              .declines = declines,
                                              .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
