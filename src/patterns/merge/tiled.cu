// Tiled: one search in global memory serves a whole block. In each round the block loads a window of each input with
// coalesced reads, and its threads search and merge in shared memory. A window of output could come wholly from either
// input, so a round loads two windows and uses only half of their keys. circular_buffer.cu keeps the other half.
#include "patterns/merge/teaching.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {
namespace {

template <class Key, class Less>
__global__ void merge_by_windows(sorted<const Key*> a, sorted<const Key*> b, Key* out, int per_thread, Less less) {
  const int window = blockDim.x * per_thread;
  Key* a_keys = dynamic_shared<Key>();
  Key* b_keys = a_keys + window;
  const std::int64_t first = std::int64_t{blockIdx.x} * window_shape::rounds * window;
  const std::int64_t end = smaller(first + window_shape::rounds * window, a.size + b.size);

  __shared__ std::int64_t a_start;
  if (threadIdx.x == 0) a_start = taken_from_a(first, a, b, less);
  __syncthreads();  // The block's start is found.

  std::int64_t i = a_start;
  for (std::int64_t place = first; place < end; place += window) {
    const std::int64_t j = place - i;
    const sorted<Key*> a_window{a_keys, smaller<std::int64_t>(a.size - i, window)};
    const sorted<Key*> b_window{b_keys, smaller<std::int64_t>(b.size - j, window)};
    for (int k = threadIdx.x; k < a_window.size; k += blockDim.x) a_keys[k] = a.keys[i + k];
    for (int k = threadIdx.x; k < b_window.size; k += blockDim.x) b_keys[k] = b.keys[j + k];
    __syncthreads();  // Both windows are loaded.

    const std::int64_t count = smaller<std::int64_t>(end - place, window);
    const std::int64_t mine = threadIdx.x * per_thread;
    merge_stretch(a_window, b_window, out + place, mine, smaller(mine + per_thread, count), less);
    i += taken_from_a(count, a_window, b_window, less);
    __syncthreads();  // Everyone has read the windows before anyone loads the next.
  }
}

void solve(call& run, const problem& job) {
  const window_shape shape(job);
  with_arrays(job, [&]<class Key, class Less>(sorted<const Key*> a, sorted<const Key*> b, Key* out, Less less) {
    launch(run, merge_by_windows<Key, Less>, shape.grid(job), a, b, out, shape.per_thread, less);
  });
}

}  // namespace

extern const variant<problem> tiled{.name = "tiled",
                                    .idea = "A block loads a window of each input, and merges in shared memory.",
                                    .improves_on = "thread_co_rank",
                                    .takes_block_size = true,
                                    .takes_tile = true,
                                    .declines = window_shape::declines,
                                    .run = solve};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
