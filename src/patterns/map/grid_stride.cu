// A grid-stride loop over 16-byte packs: the grid is sized for the GPU and not for the data, and each load or store
// moves as much as one can, whatever the type. But a pack must be aligned, so one array that is not sends all the items
// to the slow loop. And threads that last drift apart, which scatters their accesses over memory. tuned.cu mends both.
#include <lanewise/detail/pack.cuh>

#include "patterns/map/teaching.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void map_packs(arithmetic function, const T* a, const T* b, T* out, std::int64_t size) {
  constexpr int count = pack<T>::count;
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  const bool aligned = pack<T>::aligned(a) && pack<T>::aligned(b) && pack<T>::aligned(out);
  const std::int64_t packed = aligned ? size / count * count : 0;

  for (std::int64_t i = thread * count; i < packed; i += threads * count) {
    const unpacked<T, count> from_a = pack<T>::load(a + i).unpack();
    const unpacked<T, count> from_b = pack<T>::load(b + i).unpack();
    unpacked<T, count> results;
#pragma unroll
    for (int item = 0; item < count; ++item) results.items[item] = function(from_a.items[item], from_b.items[item]);
    pack<T>::of(results).store(out + i);
  }
  for (std::int64_t i = packed + thread; i < size; i += threads) out[i] = function(a[i], b[i]);
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  const int resident_blocks = run.limits().processors * larger(run.limits().threads_per_processor / threads, 1);
  with_pointers(job, [&]<class T>(const T* a, const T* b, T* out) {
    const std::int64_t blocks = smaller<std::int64_t>(divide_up(job.size, threads * pack<T>::count), resident_blocks);
    launch(run, map_packs<T>, {blocks, threads}, job.function, a, b, out, job.size);
  });
}

}  // namespace

extern const variant<problem> grid_stride{
    .name = "grid_stride",
    .idea = "A grid that just fills the GPU strides over the arrays, 16 bytes at a time.",
    .improves_on = "coarsened",
    .takes_block_size = true,
    .declines = why_declined,
    .run = solve};

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
