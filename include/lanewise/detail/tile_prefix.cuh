// How a block that has scanned a tile learns the total of all earlier tiles, in the same launch.
//
// Every tile posts its own total on a board, and nothing else: no block waits for another's *prefix*, so there is no
// chain of waits. A block lives for many tiles and keeps a running total, so it reads only what was posted since it
// last looked. Totals are always combined in the same order, pairwise within fixed groups of tiles and then group by
// group, so floats come out the same whichever block got which tile.
#pragma once

#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

template <class State>
struct tile_board {
  // Each 32 bits of a total share a word with their own "posted" flag, so a total of any size needs no fence.
  static constexpr int words_per_tile = words_of<State>::count;
  static constexpr std::uint64_t posted = std::uint64_t{1} << 32;

  std::uint64_t* words;
  unsigned* tickets;
  unsigned* departures;
  unsigned tiles;

  static tile_board make(call& run, std::int64_t tiles) {
    if (tiles > INT32_MAX) throw_device_error("launch a kernel", "it needs more than 2^31 - 1 tiles");
    return {run.zeroed_scratch<std::uint64_t>(tiles * words_per_tile), run.zeroed_scratch<unsigned>(1),
            run.zeroed_scratch<unsigned>(1), static_cast<unsigned>(tiles)};
  }

  /// Tiles go out in order to blocks that are running, so whatever a block waits for is already being worked on.
  __device__ unsigned take_ticket() const { return atomicAdd(tickets, 1U); }

  __device__ void post(unsigned tile, const State& total) const {
    const words_of<State> parts(total);
#pragma unroll
    for (int word = 0; word < words_per_tile; ++word) {
      store_relaxed(words + std::int64_t{tile} * words_per_tile + word, posted | parts.words[word]);
    }
  }

  /// The warp waits, each lane for the totals of tiles `first` to `first + Count - 1`. Those from `end` on are
  /// `identity`.
  template <int Count>
  __device__ void await(State (&totals)[Count], unsigned first, unsigned end, const State& identity) const {
    words_of<State> parts[Count];
    for (std::uint64_t flags = 0; __any_sync(all_lanes, flags == 0);) {
      flags = posted;
#pragma unroll
      for (int item = 0; item < Count; ++item) {
#pragma unroll
        for (int word = 0; word < words_per_tile; ++word) {
          const std::uint64_t* address = words + (std::int64_t{first} + item) * words_per_tile + word;
          const std::uint64_t seen = first + item < end ? load_relaxed(address) : posted;
          flags &= seen;
          parts[item].words[word] = static_cast<unsigned>(seen);
        }
      }
    }
#pragma unroll
    for (int item = 0; item < Count; ++item) totals[item] = first + item < end ? parts[item].value() : identity;
  }

  /// Every thread of every block calls this last. The last block to leave wipes the board for the next launch.
  __device__ void leave() const {
    __syncthreads();  // No thread of this block still uses the board.
    if (__syncthreads_or(threadIdx.x == 0 && arrive_last(departures, gridDim.x)) == 0) return;
    for (std::int64_t word = threadIdx.x; word < std::int64_t{tiles} * words_per_tile; word += blockDim.x)
      words[word] = 0;
    if (threadIdx.x == 0) *tickets = 0;
  }
};

/// A block's running total over the board.
template <class Fold, int Warps, int TilesPerLane>
class tile_prefix {
 public:
  using state = typename Fold::state;

  __device__ explicit tile_prefix(const Fold& fold) : carry_(fold.identity) {}

  /// The total of tiles `line_start` to `tile - 1`. All threads call it, with rising tiles, and a barrier must come
  /// between one call and the next.
  __device__ state before(const Fold& fold, const tile_board<state>& board, unsigned line_start, unsigned tile) {
    constexpr unsigned group = warp_size * TilesPerLane;
    __shared__ shared_slot<state> group_totals[Warps];
    if (line_start != line_start_) {
      line_start_ = carried_to_ = line_start;
      carry_ = fold.identity;
    }
    const int warp = uniform(warp_index());
    while (true) {
      // Each warp reads one group. The group that holds `tile` is cut short, and is read again next time.
      const unsigned first = carried_to_ + warp * group;
      if (first <= tile) {
        state totals[TilesPerLane];
        board.await(totals, first + lane_index() * TilesPerLane, tile, fold.identity);
        const state total = warp_fold(fold_pairwise<TilesPerLane>(totals, fold), fold);
        if (lane_index() == 0) group_totals[warp].set(total);
      }
      __syncthreads();  // The groups' totals are written.
      const unsigned whole_groups = smaller<unsigned>((tile - carried_to_) / group, Warps);
#pragma unroll 1
      for (unsigned index = 0; index < whole_groups; ++index) carry_ = fold(carry_, group_totals[index].get());
      carried_to_ += whole_groups * group;
      if (whole_groups < Warps) return fold(carry_, group_totals[whole_groups].get());
      __syncthreads();  // They have been read.
    }
  }

 private:
  state carry_;  ///< The total of tiles `line_start_` to `carried_to_ - 1`.
  unsigned line_start_ = 0;
  unsigned carried_to_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
