// Warp shuffles: the lanes of a warp read each other's registers, so a tree over 32 sums needs no shared memory and
// no barrier. Two such trees, with one barrier between them, sum a block. Loads are still one item wide, and floats
// are still added in the order in which blocks finish; the tuned kernel mends both.
#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

constexpr unsigned lanes = 32;

/// Lane 0 gets the sum over the warp.
template <class Sum>
__device__ Sum warp_sum(Sum sum) {
  for (unsigned stride = lanes / 2; stride >= 1; stride /= 2) sum += __shfl_down_sync(0xffffffff, sum, stride);
  return sum;
}

template <class In, class Sum>
__global__ void warp_shuffle_sum(const In* in, std::int64_t size, int tile, total_for<Sum>* total) {
  __shared__ Sum warp_sums[most_threads / lanes];
  const unsigned t = threadIdx.x;
  const std::int64_t segment = 2 * tile * blockDim.x;
  const std::int64_t first = segment * blockIdx.x;
  const std::int64_t end = smaller(first + segment, size);
  Sum sum = 0;
  for (std::int64_t i = first + t; i < end; i += blockDim.x) sum += in[i];

  sum = warp_sum(sum);
  if (t % lanes == 0) warp_sums[t / lanes] = sum;
  __syncthreads();  // Every warp's sum is written.
  if (t < lanes) {
    sum = warp_sum(t < blockDim.x / lanes ? warp_sums[t] : Sum{});
    if (t == 0) atomicAdd(total, sum);
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, is_sum(job),
               requirement{job.rung.block_size % lanes == 0, "it takes a block size that is a multiple of 32"});
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  const int tile = tile_or(job.rung, 16);
  const std::int64_t blocks = divide_up(size_in(job), 2 * tile * threads);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    through_total(run, out, [&](total_for<Sum>* total) {
      launch(run, warp_shuffle_sum<In, Sum>, {blocks, threads}, in, size_in(job), tile, total);
    });
  });
}

}  // namespace

extern const variant<problem> warp_shuffle{.name = "warp_shuffle",
                                           .idea = "Warps sum in registers with shuffles, which leaves one barrier.",
                                           .improves_on = "coarsened",
                                           .takes_block_size = true,
                                           .takes_tile = true,
                                           .declines = declines,
                                           .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
