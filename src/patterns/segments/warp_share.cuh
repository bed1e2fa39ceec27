// One warp's walk along its share of the merge path (shares.hpp), a tile at a time. No warp waits for another.
//
// A tile's items are loaded in packs and turned in shared memory, so that each lane has a run of neighbours. Meanwhile
// the lanes read the offsets and set a bit for each item that ends a segment. A lane then folds its run in registers,
// starting afresh after each bit, and one scan across the lanes joins the runs. The cost is the same for any lengths.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/warp.cuh>

#include "patterns/segments/shares.hpp"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

using namespace lanewise::detail;

struct segments_policy {
  static constexpr int warps = 4;
  static constexpr int blocks_per_processor = 6;
  static constexpr int state_bytes_per_lane = 128;  ///< A power of two.
  static constexpr int offset_rows = 4;             ///< Rows of 32 offsets that are read at once.
  static constexpr int most_ends = 512;             ///< In one tile. Whole sets of rows.
  static constexpr int group = 32;                  ///< Shares whose loose ends are joined at once. At most 32.
};

template <class Fold, class Policy>
struct segment_tiling {
  using input = typename Fold::input;
  using state = typename Fold::state;
  static constexpr int lane_slots = clamped<int>(Policy::state_bytes_per_lane / sizeof(state), 4, 32);
  /// Odd, so that the lanes' runs start in different banks.
  static constexpr int lane_items = lane_slots - 1;
  static constexpr int items = warp_size * lane_items;
  using loaded = pack<input, smaller(items_per_pack(sizeof(input)), lane_slots)>;
  static constexpr int rows = lane_slots / loaded::count;

  /// A warp's shared memory.
  struct room {
    alignas(pack_bytes) unsigned char slots[warp_size * lane_slots * sizeof(state)];  ///< Items, then results.
    unsigned last_bits[warp_size];
    std::uint16_t ends[Policy::most_ends + 2];  ///< 0, then where each segment ends in the tile.
  };

  /// A share for each warp that runs at once, but of at least a tile, and short enough that an int can count along it.
  static path_shares share_out(const device_limits& limits, const segment_list& segments, std::int64_t size) {
    const int wanted = limits.processors * Policy::blocks_per_processor * Policy::warps;
    path_shares shares{segments, size, 0};
    shares.share_length = clamped<std::int64_t>(divide_up(shares.length(), wanted), items, 1 << 20);
    return shares;
  }
};

/// Half of the warp searches for each bound, 16 ways at a step. All warps probe the same few offsets at first.
__device__ inline share_bounds find_share(const path_shares& shares, std::int64_t share) {
  constexpr int ways = warp_size / 2;
  const int half = lane_index() / ways;
  std::int64_t step = 1;
  while (step * ways < shares.segments.count) step *= ways;
  std::int64_t ended = 0;
  for (; step > 0; step /= ways) {
    const std::int64_t probe = ended + (lane_index() % ways + 1) * step - 1;
    const unsigned before =
        __ballot_sync(all_lanes, probe < shares.segments.count && shares.ends_before(probe, share + half));
    ended += __popc(before >> half * ways & 0xffffU) * step;
  }
  const path_point found = shares.start_of(share + half, ended);
  return {shuffle_from(found, 0), shuffle_from(found, ways)};
}

/// Scans the lanes' values after `carry`, but nothing passes from the left into a lane whose bit is set in `restarts`.
template <class Fold, class State>
__device__ lane_prefix<State> warp_scan_restarting(const Fold& fold, const State& carry, State value,
                                                   unsigned restarts) {
  const int lane = lane_index();
  const int reach = smaller(lane, __clz(static_cast<int>(restarts << (warp_size - 1 - lane))));
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const State earlier = shuffle_up(value, distance);
    if (distance <= reach) value = fold(earlier, value);
  }
  if (restarts << (warp_size - 1 - lane) == 0) value = fold(carry, value);
  const State before = shuffle_up(value, 1);
  return {value, lane == 0 ? carry : before, shuffle_from(value, warp_size - 1)};
}

template <class Fold, class Policy>
class share_walk {
 public:
  using tiling = segment_tiling<Fold, Policy>;
  using input = typename Fold::input;
  using state = typename Fold::state;

  struct tile {
    path_point first;
    int items;
    int ends;
    unsigned last_bits;              ///< Bit i is set if the lane's item i is the last of a segment.
    state mine[tiling::lane_items];  ///< The identity past the tile's end.
  };

  __device__ share_walk(const input* in, const std::int64_t* offsets, const share_bounds& share,
                        typename tiling::room& room)
      : in_(in),
        offsets_(offsets),
        next_(share.first),
        items_left_(static_cast<int>(share.end.item - share.first.item)),
        ends_left_(static_cast<int>(share.end.segment - share.first.segment)),
        room_(room) {
    if (lane_index() == 0) room.ends[0] = 0;
  }

  __device__ bool done() const { return items_left_ <= 0 && ends_left_ <= 0; }

  /// Loads the next tile. The room's slots are then free for its results.
  __device__ void take(const Fold& fold, tile& taken) {
    const int lane = lane_index();
    // A share's first tile is cut short, so that the others start on a cache line.
    const int wanted = clamped<int>(items_left_, 0, tiling::items - static_cast<int>(next_.item & (warp_size - 1)));
    typename tiling::loaded packs[tiling::rows];
    load_rows(packs, in_ + next_.item, items_left_, input{});

    room_.last_bits[lane] = 0;
    __syncwarp();  // The bits are clear, and the last tile's results have been read.
    taken.first = next_;
    taken.ends = mark_ends(wanted);
#pragma unroll
    for (int row = 0; row < tiling::rows; ++row) {
      packs[row].store(reinterpret_cast<input*>(room_.slots) + (row * warp_size + lane) * tiling::loaded::count);
    }
    __syncwarp();  // The items, the ends and the bits are written.

    taken.items = taken.ends == Policy::most_ends ? room_.ends[Policy::most_ends] : wanted;
    taken.last_bits = room_.last_bits[lane];
    const int start = lane * tiling::lane_items;
#pragma unroll
    for (int item = 0; item < tiling::lane_items; ++item) {
      const state lifted =
          fold.lift(reinterpret_cast<const input*>(room_.slots)[start + item], next_.item + start + item);
      taken.mine[item] = item < taken.items - start ? lifted : fold.identity;
    }
    __syncwarp();  // The items have been read.

    next_ = {next_.segment + taken.ends, next_.item + taken.items};
    items_left_ -= taken.items;
    // Only offsets that are out of order can leave a tile with nothing, and they must not hang the GPU.
    ends_left_ = taken.items + taken.ends == 0 ? 0 : ends_left_ - taken.ends;
  }

 private:
  /// Lists and marks the ends that lie within `items` items, as many as there is room for, and returns their number.
  __device__ int mark_ends(int items) const {
    constexpr int at_once = Policy::offset_rows * warp_size;
    const std::int64_t* offsets = offsets_ + next_.segment + 1;
    const int lane = lane_index();
    int found = 0;
#pragma unroll 1
    for (int read = 0; found == read && read < smaller(ends_left_, Policy::most_ends); read += at_once) {
      unsigned ends[Policy::offset_rows];
#pragma unroll
      for (int row = 0; row < Policy::offset_rows; ++row) {
        const int index = read + row * warp_size + lane;
        ends[row] = index < ends_left_ ? static_cast<unsigned>(offsets[index] - next_.item) : ~0U;
      }
#pragma unroll
      for (int row = 0; row < Policy::offset_rows; ++row) {
        const unsigned end = ends[row];
        const bool inside = end <= static_cast<unsigned>(items);
        const unsigned lanes_inside = __ballot_sync(all_lanes, inside);
        if (lanes_inside == 0) break;
        found += __popc(lanes_inside);
        room_.ends[1 + read + row * warp_size + lane] = static_cast<std::uint16_t>(inside ? end : 0);
        // Empty segments would only queue up to set the same bit.
        const unsigned earlier = __shfl_up_sync(all_lanes, end, 1);
        if (inside && end != (lane == 0 ? 0 : earlier) && end > 0) {
          atomicOr(&room_.last_bits[(end - 1) / tiling::lane_items], 1U << (end - 1) % tiling::lane_items);
        }
      }
    }
    return found;
  }

  const input* in_;
  const std::int64_t* offsets_;
  path_point next_;
  int items_left_;
  int ends_left_;
  typename tiling::room& room_;
};

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
