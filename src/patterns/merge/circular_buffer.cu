// Circular buffers: the keys that a round did not use stay in shared memory, and the next round loads only as many as
// were used, into the slots that those left. So a block loads each key once, at the price of a wrap in every index.
// Half of the shared memory still only waits, and threads still write far apart. The tuned merge finds both ends of a
// tile first, loads exactly that, and writes it through shared memory.
#include "patterns/merge/teaching.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {
namespace {

/// Indexed from its oldest key, so the search and the merge need not know that it wraps.
template <class Key>
struct ring {
  Key* slots;
  int capacity;
  int oldest = 0;

  __device__ int slot(int index) const { return oldest + index - (oldest + index >= capacity ? capacity : 0); }
  __device__ Key& operator[](std::int64_t index) const { return slots[slot(static_cast<int>(index))]; }
};

/// The ring holds the keys of `input` from `next` on. The block fills its free slots with those that follow.
template <class Key>
__device__ void refill(sorted<ring<Key>>& held, const sorted<const Key*>& input, std::int64_t next) {
  const std::int64_t size = smaller<std::int64_t>(input.size - next, held.keys.capacity);
  for (int k = held.size + threadIdx.x; k < size; k += blockDim.x) held.keys[k] = input.keys[next + k];
  held.size = size;
}

template <class Key>
__device__ void drop(sorted<ring<Key>>& held, int count) {
  held.keys.oldest = held.keys.slot(count);
  held.size -= count;
}

template <class Key, class Less>
__global__ void merge_by_rings(sorted<const Key*> a, sorted<const Key*> b, Key* out, int per_thread, Less less) {
  const int window = blockDim.x * per_thread;
  sorted<ring<Key>> a_ring{{dynamic_shared<Key>(), window}, 0};
  sorted<ring<Key>> b_ring{{dynamic_shared<Key>() + window, window}, 0};
  const std::int64_t first = std::int64_t{blockIdx.x} * window_shape::rounds * window;
  const std::int64_t end = smaller(first + window_shape::rounds * window, a.size + b.size);

  __shared__ std::int64_t a_start;
  if (threadIdx.x == 0) a_start = taken_from_a(first, a, b, less);
  __syncthreads();  // The block's start is found.

  std::int64_t i = a_start;
  for (std::int64_t place = first; place < end; place += window) {
    refill(a_ring, a, i);
    refill(b_ring, b, place - i);
    __syncthreads();  // Both rings are full.

    const std::int64_t count = smaller<std::int64_t>(end - place, window);
    const std::int64_t mine = threadIdx.x * per_thread;
    merge_stretch(a_ring, b_ring, out + place, mine, smaller(mine + per_thread, count), less);
    const std::int64_t from_a = taken_from_a(count, a_ring, b_ring, less);
    drop(a_ring, from_a);
    drop(b_ring, count - from_a);
    i += from_a;
    __syncthreads();  // Everyone has read the used keys before anyone overwrites them.
  }
}

void solve(call& run, const problem& job) {
  const window_shape shape(job);
  with_arrays(job, [&]<class Key, class Less>(sorted<const Key*> a, sorted<const Key*> b, Key* out, Less less) {
    launch(run, merge_by_rings<Key, Less>, shape.grid(job), a, b, out, shape.per_thread, less);
  });
}

}  // namespace

extern const variant<problem> circular_buffer{
    .name = "circular_buffer",
    .idea = "Unused keys stay in two rings, so a round loads only what the last one used.",
    .improves_on = "tiled",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = window_shape::declines,
    .run = solve};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
