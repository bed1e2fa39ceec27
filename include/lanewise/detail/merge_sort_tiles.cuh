// The shipped merge sort. Each block sorts a large tile on chip, and then each pass through memory merges several runs
// into one.
#pragma once

#include <lanewise/detail/merge_tiles.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct merge_sort_policy : merge_policy {
  static constexpr int ways = 4;
  /// With fewer tiles, the longer search for splits costs more than a pass.
  static constexpr int least_tiles_for_ways = 1024;
  /// Wider blocks for the first tiles save a pass, where there are enough of them to fill the GPU.
  static constexpr int sort_threads = 512;
  static constexpr int least_tiles_for_wide_blocks = 256;
};

/// Loads a thread's `count` keys and sorts them. Only neighbours are exchanged, which keeps ties in order.
template <class Key, int Count, bool Tracked, class Less, class Recode>
__device__ __forceinline__ void load_sorted(stretch<Key, Count, Tracked>& mine, const Key* slots, int first, int count,
                                            const Less& less, const Recode& recode) {
#pragma unroll
  for (int item = 0; item < Count; ++item) {
    mine.keys[item] = read_ahead(slots[first + item], item < count);
    if constexpr (Tracked) mine.sources[item] = first + item;
  }
  recode(mine.keys);
  if (count < Count) {
    // Copies of the greatest key stay at the end.
    Key greatest = mine.keys[0];
#pragma unroll
    for (int item = 1; item < Count; ++item) {
      if (item >= count) {
        mine.keys[item] = greatest;
      } else if (less(greatest, mine.keys[item])) {
        greatest = mine.keys[item];
      }
    }
  }
  const auto exchange_from = [&](int start) {
#pragma unroll
    for (int low = start; low + 1 < Count; low += 2) {
      const Key a = mine.keys[low];
      const Key b = mine.keys[low + 1];
      const bool swaps = less(b, a);
      mine.keys[low] = swaps ? b : a;
      mine.keys[low + 1] = swaps ? a : b;
      if constexpr (Tracked) {
        const int source = mine.sources[low];
        mine.sources[low] = swaps ? mine.sources[low + 1] : source;
        mine.sources[low + 1] = swaps ? source : mine.sources[low + 1];
      }
    }
  };
  exchange_from(0);
#pragma unroll 1
  for (int round = 0; round < Count / 2; ++round) {
    exchange_from(1);
    exchange_from(0);
  }
}

/// Each block sorts `tile_size` items: each thread its own, and then teams of 2, 4, 8 and so on merge their runs.
template <class Policy, class Key, class Value, class Less, class Recode>
__global__ void __launch_bounds__(Policy::sort_threads,
                                  larger(1, Policy::threads* Policy::blocks_per_processor / Policy::sort_threads))
    sort_tiles(const Key* in, Key* out, std::int64_t size, int tile_size, value_arrays values, Less less,
               Recode recode) {
  using shape = merge_shape<Policy, Key, Value>;
  constexpr int per_thread = shape::per_thread;
  const tile_memory<Key> tile(shape::slots(blockDim.x));
  const std::int64_t start = std::int64_t{blockIdx.x} * tile_size;
  const auto count = static_cast<int>(smaller<std::int64_t>(size - start, tile_size));
  const staged_range<const Key> loaded[] = {staged_range<const Key>::place(in + start, count, 0)};
  tile_values<Value, 1> sources;
  if constexpr (has_values<Value>) sources.add(0, values.address(0, start, 0), loaded[0].slot, count, values.bytes);
  load_ranges(tile.keys, loaded);

  const auto sorted = staged_range<Key>::place(out + start, count, 0);
  const int first = threadIdx.x * per_thread;
  const bool busy = first < count;
  stretch<Key, per_thread, has_values<Value>> mine = {};
  if (busy) load_sorted(mine, tile.keys, loaded[0].slot + first, count - first, less, recode);
  for (int team = 1;; team *= 2) {
    const int length = team * per_thread;
    if (length >= count && gridDim.x == 1) recode(mine.keys);  // No pass follows.
    __syncthreads();  // Everyone has read the runs before anyone overwrites them.
    if (busy) mine.store(tile, sorted.slot + first);
    if (length >= count) break;
    __syncthreads();  // The runs of `team` threads each are written.
    const int a_first = (threadIdx.x & ~(2 * team - 1)) * per_thread;
    const int b_first = smaller(a_first + length, count);
    const slot_range a{sorted.slot + a_first, b_first - a_first};
    const slot_range b{sorted.slot + b_first, smaller(length, count - b_first)};
    if (busy) mine.template merge<false>(tile, a, b, first - a_first, less);
  }
  store_range(tile.keys, sorted);
  if constexpr (has_values<Value>) sources.gather(tile.sources + sorted.slot, count, values, start);
}

/// `out` may be `in`, and so for the values. `less` compares recoded keys.
template <class Policy, class Value, class Key, class Less, class Recode = keep_keys>
void launch_merge_sort(call& run, const Key* in, Key* out, std::int64_t size, const value_arrays& values,
                       const Less& less, const Recode& recode = {}) {
  using shape = merge_shape<Policy, Key, Value>;
  if (size == 0) return;
  const std::int64_t tiles = divide_up(size, shape::tile);
  const bool many_ways = tiles >= Policy::least_tiles_for_ways;
  int threads = tiles >= Policy::least_tiles_for_wide_blocks ? Policy::sort_threads : Policy::threads;
  while (threads > Policy::threads && shape::shared_bytes(threads) > dynamic_shared_limit(run)) threads /= 2;
  const int first_length = threads / Policy::threads * shape::tile;

  const auto ways_after = [&](std::int64_t length) { return many_ways && 2 * length < size ? Policy::ways : 2; };
  int passes = 0;
  for (std::int64_t length = first_length; length < size; length *= ways_after(length)) ++passes;

  // The output and a spare array take turns, and the output is last.
  Key* const keys[] = {out, passes > 0 ? run.scratch<Key>(size) : nullptr};
  void* const moved[] = {values.out, run.scratch<char>(size * values.bytes)};
  auto* const splits = run.scratch<std::int64_t>(Policy::ways * tiles);
  value_arrays first_values{values.in, nullptr, moved[passes % 2], values.bytes};
  if (has_values<Value> && first_values.in == first_values.out) {
    run.copy(values.in, moved[1], size * values.bytes);  // Values are gathered, so not in place.
    first_values.in = moved[1];
  }
  launch(run, sort_tiles<Policy, Key, Value, Less, Recode>,
         {divide_up(size, first_length), threads, shape::shared_bytes(threads)}, in, keys[passes % 2], size,
         first_length, first_values, less, recode);

  for (std::int64_t length = first_length; length < size; length *= ways_after(length)) {
    const int to = --passes % 2;
    const value_arrays pass_values{moved[1 - to], nullptr, moved[to], values.bytes};
    const auto merge = [&]<int Ways>(const merge_pass<Ways>& pass) {
      const bool searches = Ways == 2 && tiles <= Policy::most_searching_tiles;
      launch_pass<Policy, Value>(run, pass, searches ? nullptr : splits, {keys[1 - to]}, keys[to], pass_values, less,
                                 passes == 0 ? recode : Recode{});
    };
    if (ways_after(length) == 2) {
      merge(merge_pass<2>{size, length, 2 * length, shape::tile});
    } else {
      merge(merge_pass<Policy::ways>{size, length, Policy::ways * length, shape::tile});
    }
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
