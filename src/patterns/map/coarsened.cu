// Coarsening: a block takes `tile` sections of one item a thread, so a warp's accesses still coalesce. A thread loads
// several items before it uses any, which keeps more bytes in flight. But each instruction still moves one item, which
// for narrow types is little. grid_stride.cu moves 16 bytes with each.
#include "patterns/map/teaching.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {
namespace {

constexpr int in_flight = 4;

template <class T>
__global__ void map_sections(arithmetic function, const T* a, const T* b, T* out, std::int64_t size, int tile) {
  const std::int64_t block_start = std::int64_t{blockIdx.x} * blockDim.x * tile;
  const std::int64_t end = smaller(block_start + blockDim.x * tile, size);
  for (std::int64_t first = block_start + threadIdx.x; first < end; first += in_flight * blockDim.x) {
    // Since out may be an input, the compiler cannot move a load above a store. So the loads are written first.
    T from_a[in_flight] = {};
    T from_b[in_flight] = {};
#pragma unroll
    for (int section = 0; section < in_flight; ++section) {
      const std::int64_t i = first + section * blockDim.x;
      if (i < end) {
        from_a[section] = a[i];
        from_b[section] = b[i];
      }
    }
#pragma unroll
    for (int section = 0; section < in_flight; ++section) {
      const std::int64_t i = first + section * blockDim.x;
      if (i < end) out[i] = function(from_a[section], from_b[section]);
    }
  }
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  const int tile = tile_or(job.rung, in_flight);
  with_pointers(job, [&]<class T>(const T* a, const T* b, T* out) {
    launch(run, map_sections<T>, {divide_up(job.size, threads * tile), threads}, job.function, a, b, out, job.size,
           tile);
  });
}

}  // namespace

extern const variant<problem> coarsened{.name = "coarsened",
                                        .idea = "Each thread has several items in flight, a block's width apart.",
                                        .improves_on = "thread_per_item",
                                        .takes_block_size = true,
                                        .takes_tile = true,
                                        .declines = why_declined,
                                        .run = solve};

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
