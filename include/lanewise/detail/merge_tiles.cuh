// The shipped merge. A block loads the parts of two or more runs that make up one tile of the output, merges them in
// pairs on chip, and stores the tile. So each item crosses the memory bus once in each direction.
#pragma once

#include <lanewise/detail/merge_path.cuh>
#include <lanewise/detail/merge_splits.cuh>
#include <lanewise/detail/merge_values.cuh>
#include <lanewise/detail/staging.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct merge_policy {
  static constexpr int threads = 256;
  static constexpr int blocks_per_processor = 4;
  /// A thread's keys and sources take about this many registers.
  static constexpr int words_per_thread = 34;
  /// The most runs that a tile draws on.
  static constexpr int ways = 2;
  static constexpr int split_threads = 128;
  /// Up to this many tiles, each block of a two-way merge finds its own splits, which saves a launch.
  static constexpr int most_searching_tiles = 4096;
};

template <class Policy, class Key, class Value>
struct merge_shape {
  static constexpr int words = divide_up(sizeof(Key), 4) + (has_values<Value> ? 1 : 0);
  static constexpr int per_thread = (larger(Policy::words_per_thread / words, 1) - 1) | 1;
  /// Each pair of runs may leave a thread part idle. Whole cache lines of output go faster.
  static constexpr int tile = (Policy::threads - Policy::ways / 2 + 1) * per_thread / 32 * 32;

  /// With room to align each run, and to read ahead past the last.
  LANEWISE_HOST_DEVICE static constexpr int slots(int threads) {
    return (threads + 1) * per_thread + Policy::ways * pack<Key>::count + 1;
  }

  static constexpr int shared_bytes(int threads) { return tile_memory<Key>::bytes(slots(threads), has_values<Value>); }
};

/// Merges `Runs` runs in pairs, level by level, into one that starts at `out_slot`.
template <class Stretch, bool FirstMove, int Runs, class Key, class Less, class Recode>
__device__ __forceinline__ void merge_runs(const tile_memory<Key>& tile, const slot_range (&runs)[Runs], int out_slot,
                                           const Less& less, const Recode& recode) {
  constexpr int per_thread = sizeof(Stretch::keys) / sizeof(Key);
  const int first = threadIdx.x * per_thread;
  slot_range merged[Runs / 2];
  slot_range a = runs[0];
  slot_range b = runs[1];
  int rank = first;
  merged[0] = {0, a.count + b.count};
#pragma unroll
  for (int pair = 1; pair < Runs / 2; ++pair) {
    // Each pair starts at a thread of its own.
    const int start = merged[pair - 1].first + round_up<unsigned>(merged[pair - 1].count, per_thread);
    merged[pair] = {start, runs[2 * pair].count + runs[2 * pair + 1].count};
    if (first >= start) {
      a = runs[2 * pair];
      b = runs[2 * pair + 1];
      rank = first - start;
    }
  }

  const bool busy = rank < a.count + b.count;
  Stretch mine = {};
  if (busy) mine.template merge<FirstMove>(tile, a, b, rank, less);
  if constexpr (Runs == 2) recode(mine.keys);
  __syncthreads();  // Everyone has read the runs before anyone overwrites them.
  if (busy) mine.store(tile, Runs == 2 ? out_slot + first : first);
  if constexpr (Runs > 2) {
    __syncthreads();  // The merged runs are written.
    merge_runs<Stretch, false>(tile, merged, out_slot, less, recode);
  }
}

/// Without `splits`, which only two ways may be, the block searches for its own.
template <class Policy, int Ways, class Key, class Value, class Less, class Recode>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    merge_tiles(merge_pass<Ways> pass, unsigned tiles_per_group, const std::int64_t* splits, run_source<Key> in,
                Key* out, value_arrays values, Less less, Recode recode) {
  using shape = merge_shape<Policy, Key, Value>;
  const tile_memory<Key> tile(shape::slots(Policy::threads));
  const tile_group<Ways> group(pass, tiles_per_group, blockIdx.x);
  const std::int64_t end_rank = smaller(group.rank + pass.tile, group.size());

  std::int64_t firsts[Ways];
  std::int64_t ends[Ways];
  if (Ways == 2 && splits == nullptr) {
    __shared__ std::int64_t found[2];
    if (warp_index() < 2) {
      const std::int64_t from_a = warp_co_rank(warp_index() == 0 ? group.rank : end_rank, in.run(0, group.starts[0]),
                                               group.length(0), in.run(1, group.starts[1]), group.length(1), less);
      if (lane_index() == 0) found[warp_index()] = from_a;
    }
    __syncthreads();  // Both ends are found.
    firsts[0] = found[0];
    firsts[1] = group.rank - found[0];
    ends[0] = found[1];
    ends[1] = end_rank - found[1];
  } else {
    const std::int64_t* split = splits + std::int64_t{blockIdx.x} * Ways;
#pragma unroll
    for (int run = 0; run < Ways; ++run) {
      firsts[run] = split[run];
      ends[run] = end_rank < group.size() ? split[Ways + run] : group.length(run);
    }
  }

  staged_range<const Key> ranges[Ways];
  slot_range runs[Ways];
  tile_values<Value, Ways> sources;
  int room = static_cast<int>(end_rank - group.rank);
  int total = 0;
#pragma unroll
  for (int run = 0; run < Ways; ++run) {
    // Only unsorted input needs the clamp, which keeps every access within the arrays.
    const auto count = static_cast<int>(clamped<std::int64_t>(ends[run] - firsts[run], 0, room - total));
    const int free_slot = run == 0 ? 0 : runs[run - 1].first + runs[run - 1].count;
    ranges[run] = staged_range<const Key>::place(in.run(run, group.starts[run]) + firsts[run], count, free_slot);
    runs[run] = {ranges[run].slot, count};
    total += count;
    if constexpr (has_values<Value>) {
      sources.add(run, values.address(run, group.starts[run], firsts[run]), ranges[run].slot, count, values.bytes);
    }
  }
  load_ranges(tile.keys, ranges);

  const std::int64_t first = std::int64_t{blockIdx.x} * pass.tile;
  const auto merged = staged_range<Key>::place(out + first, total, 0);
  merge_runs<stretch<Key, shape::per_thread, has_values<Value>>, true>(tile, runs, merged.slot, less, recode);
  store_range(tile.keys, merged);
  if constexpr (has_values<Value>) sources.gather(tile.sources + merged.slot, total, values, first);
}

/// `splits` has room for `Ways` numbers a tile, or is null for blocks to find their own.
template <class Policy, class Value, int Ways, class Key, class Less, class Recode>
void launch_pass(const call& run, const merge_pass<Ways>& pass, std::int64_t* splits, const run_source<Key>& in,
                 Key* out, const value_arrays& values, const Less& less, const Recode& recode) {
  const auto tiles_per_group = static_cast<unsigned>(smaller(pass.group_length / pass.tile, pass.tiles()));
  if (splits != nullptr) {
    const std::int64_t longest = larger(pass.run_length, pass.group_length - (Ways - 1) * pass.run_length);
    launch(run, find_splits<Ways, Key, Less>,
           {divide_up(pass.tiles() * Ways, Policy::split_threads), Policy::split_threads}, pass, tiles_per_group,
           pass.tiles(), power_of_two_below(longest), in, less, splits);
  }
  launch(run, merge_tiles<Policy, Ways, Key, Value, Less, Recode>,
         {pass.tiles(), Policy::threads, merge_shape<Policy, Key, Value>::shared_bytes(Policy::threads)}, pass,
         tiles_per_group, splits, in, out, values, less, recode);
}

/// Merges `a` and `b`, and with them the values of each. It is a pass with one group of two runs.
template <class Policy, class Value, class Key, class Less>
void launch_merge(call& run, const Key* a, std::int64_t a_size, const Key* b, std::int64_t b_size, Key* out,
                  const value_arrays& values, const Less& less) {
  constexpr int tile = merge_shape<Policy, Key, Value>::tile;
  const merge_pass<2> pass{a_size + b_size, a_size, round_up(a_size + b_size, tile), tile};
  if (pass.size == 0) return;
  auto* splits = run.scratch<std::int64_t>(2 * pass.tiles());
  launch_pass<Policy, Value>(run, pass, pass.tiles() > Policy::most_searching_tiles ? splits : nullptr, {a, b}, out,
                             values, less, keep_keys{});
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
