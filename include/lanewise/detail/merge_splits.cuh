// Cuts a merge of sorted runs in global memory into tiles of equal size: a split says how many items of each run come
// before a tile.
#pragma once

#include <lanewise/detail/co_rank.hpp>
#include <lanewise/detail/warp.cuh>

#include <cstdint>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Where a pass reads keys or values: one array, or two that count as laid end to end.
template <class T>
struct run_source {
  const T* items;
  const T* second_run = nullptr;  ///< Null if it follows the first in `items`.

  __device__ const T* run(int which, std::int64_t start) const {
    return which == 1 && second_run != nullptr ? second_run : items + start;
  }
};

/// One pass merges each group of `Ways` neighbouring runs. The last run of a group takes the rest of it.
template <int Ways>
struct merge_pass {
  std::int64_t size;
  std::int64_t run_length;
  std::int64_t group_length;  ///< A multiple of `tile`, so that no tile lies in two groups.
  int tile;

  LANEWISE_HOST_DEVICE std::int64_t tiles() const { return divide_up(size, tile); }
};

/// The runs that one tile draws on.
template <int Ways>
struct tile_group {
  std::int64_t starts[Ways + 1];
  std::int64_t rank;  ///< Of the tile's first item, within the group.

  __device__ tile_group(const merge_pass<Ways>& pass, unsigned tiles_per_group, unsigned tile) {
    rank = std::int64_t{tile % tiles_per_group} * pass.tile;
    const std::int64_t first = std::int64_t{tile} * pass.tile - rank;
#pragma unroll
    for (int run = 0; run < Ways; ++run) starts[run] = smaller(first + run * pass.run_length, pass.size);
    starts[Ways] = smaller(first + pass.group_length, pass.size);
  }

  __device__ std::int64_t length(int run) const { return starts[run + 1] - starts[run]; }
  __device__ std::int64_t size() const { return starts[Ways] - starts[0]; }
};

/// The co-rank, by a whole warp: 32 probes at a time, so a fifth as many waits for memory as one thread has.
template <class Key, class Less>
__device__ std::int64_t warp_co_rank(std::int64_t rank, const Key* a, std::int64_t a_size, const Key* b,
                                     std::int64_t b_size, const Less& less) {
  std::int64_t least = larger<std::int64_t>(rank - b_size, 0);
  std::int64_t most = smaller(rank, a_size);
  while (least < most) {
    const std::int64_t step = divide_up(most - least, warp_size);
    const std::int64_t from_a = least + (lane_index() + 1) * step;
    least += step * __popc(__ballot_sync(all_lanes, from_a <= most && !less(b[rank - from_a], a[from_a - 1])));
    most = smaller(most, least + step - 1);
  }
  return least;
}

/// `Ways` lanes find the split before each tile, a lane for each run. Each looks `step` items ahead. The run whose key
/// is least there has at most `step - 1` items of each other run before that key, so while more than
/// `Ways * (step - 1)` items are wanted, its `step` items are among them. Then the step halves. Every probe is at a
/// multiple of the step, so all but the last few are shared with other tiles and come from the cache.
template <int Ways, class Key, class Less>
__global__ void find_splits(merge_pass<Ways> pass, unsigned tiles_per_group, unsigned tiles, std::int64_t first_step,
                            run_source<Key> in, Less less, std::int64_t* splits) {
  const std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto tile = static_cast<unsigned>(smaller<std::int64_t>(index / Ways, tiles - 1));
  const int run = static_cast<int>(index % Ways);
  const tile_group<Ways> group(pass, tiles_per_group, tile);
  const std::int64_t start = smaller(group.starts[0] + run * pass.run_length, pass.size);
  const std::int64_t length =
      (run == Ways - 1 ? group.starts[Ways] : smaller(start + pass.run_length, pass.size)) - start;
  const Key* const keys = in.run(run, start);

  std::int64_t wanted = group.rank;
  std::int64_t taken = 0;
  for (std::int64_t step = first_step; step > 0; step /= 2) {
    const auto look = [&](std::int64_t ahead) { return taken + ahead <= length ? keys[taken + ahead - 1] : Key{}; };
    Key key = look(step);
    while (__any_sync(all_lanes, wanted > Ways * (step - 1))) {
      const bool has_key = taken + step <= length;
      const unsigned having = __ballot_sync(all_lanes, has_key) >> (lane_index() - run);
      bool least = has_key;
#pragma unroll
      for (int distance = 1; distance < Ways; ++distance) {
        const int other = run ^ distance;
        const Key rival = shuffle_from(key, other, Ways);
        if (least && (having >> other & 1) != 0) least = other < run ? less(key, rival) : !less(rival, key);
      }
      if (wanted <= Ways * (step - 1)) continue;
      wanted -= step;
      if (least) {
        taken += step;
        key = look(step);
      }
    }
  }
  if (index / Ways < tiles) splits[index] = taken;
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
