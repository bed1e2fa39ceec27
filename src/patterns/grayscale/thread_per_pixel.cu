// A thread for each pixel. An image lies in memory row after row, and a pixel's colours are neighbours, so pixel i has
// its grey at i and its red at 3 i, or 4 i with alpha. A warp's accesses coalesce, but each moves only a byte for each
// lane, and a thread has three bytes in flight: far too few to cover memory's latency. The tuned kernel loads 48.
#include "patterns/grayscale/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::grayscale::inline LANEWISE_BACKEND {
namespace {

template <class In, class Out>
__global__ void colour_to_grey(const In* in, Out* out, std::int64_t pixels, int channels, bool keeps_alpha,
                               mixer<float> mix, counter* clipped) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= pixels) return;  // The last block may reach past the end.
  const In* colours = in + i * channels;
  const float grey = mix(colours[0], colours[1], colours[2]);

  counter outside = 0;
  if (keeps_alpha) {
    out[2 * i] = to_pixel<Out>(grey, outside);
    out[2 * i + 1] = colours[3];
  } else {
    out[i] = to_pixel<Out>(grey, outside);
  }
  if (outside > 0 && clipped != nullptr) atomicAdd(clipped, outside);
}

int threads_of(const problem& job) { return block_size_or(job.rung, 256); }

const char* declines(const device_limits& /*limits*/, const problem& job) {
  const std::int64_t step = job.in.place.inner_stride();
  const bool one_row = job.columns == job.size && job.has_dense_results();
  const bool dense =
      job.size <= 1 ? job.alpha_stride <= 1 && job.alpha_stride >= 0 : one_row && (step == 3 || step == 4);
  const bool from_bytes = job.in_type == dtype::u8 && (job.out_type == dtype::u8 || job.out_type == dtype::f32);
  return first_unmet({options_in_range(job.rung),
                      {from_bytes, "it takes u8, and gives u8 or f32"},
                      {job.size == 0 || (dense && job.channel_stride == 1), "it takes dense arrays"},
                      {divide_up(job.size, threads_of(job)) <= INT32_MAX,
                       "it takes at most 2^31 - 1 pixels for each thread in a block"}});
}

template <class Out>
void start(call& run, const problem& job) {
  launch(run, colour_to_grey<std::uint8_t, Out>, {divide_up(job.size, threads_of(job)), threads_of(job)},
         static_cast<const std::uint8_t*>(job.in.first), static_cast<Out*>(job.out.first), job.size,
         static_cast<int>(job.in.place.inner_stride()), job.keeps_alpha(), job.weights_as<float>(), job.clipped);
}

void solve(call& run, const problem& job) {
  (job.out_type == dtype::u8 ? start<std::uint8_t> : start<float>)(run, job);
}

}  // namespace

extern const variant<problem> thread_per_pixel{.name = "thread_per_pixel",
                                               .idea = "Each thread converts one pixel.",
                                               .takes_block_size = true,
                                               .declines = declines,
                                               .run = solve};

}  // namespace lanewise::patterns::grayscale::inline LANEWISE_BACKEND
