// How a block of select_tiles.cuh learns what all earlier tiles kept. Each tile posts one word on a tile_board.
#pragma once

#include <lanewise/detail/tile_prefix.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// The kept items of some stretch of the input.
template <class Index>
struct tally {
  Index count;
  Index end;  ///< One past the place of the last of them, or zero. Only run-length encoding keeps track of it.

  /// The places of both must count from the same start.
  __device__ tally operator+(const tally& other) const {
    return {static_cast<Index>(count + other.count), larger(end, other.end)};
  }
};

// Places count from the start of a tile, or of the input.
using tile_tally = tally<std::uint16_t>;
using input_tally = tally<std::int64_t>;

__device__ inline input_tally in_input(const tile_tally& part, std::int64_t tile_start) {
  return {part.count, part.end == 0 ? 0 : tile_start + part.end};
}

/// A block's running tally over the board. Unlike the floats of tile_prefix, counts add up in any order, so each thread
/// simply reads one tile's, and none is read twice.
template <class Tiling>
class tally_prefix {
 public:
  /// The tally of all tiles before `tile`. All threads call it, with rising tiles, and a barrier must come between one
  /// call and the next. With `fence`, what the blocks of those tiles did before they posted comes before what follows.
  __device__ input_tally before(const tile_board<tile_tally>& board, unsigned tile, int warp, bool fence) {
    __shared__ shared_slot<input_tally> warp_tallies[Tiling::warps];
    input_tally seen{};
    for (unsigned first = carried_to_ + warp * warp_size; first < tile; first += Tiling::warps * warp_size) {
      tile_tally posted[1];
      board.await(posted, first + lane_index(), tile, tile_tally{});
      seen.count += warp_sum(posted[0].count);
      if constexpr (Tiling::lengths) {
        const unsigned end = warp_greatest(posted[0].end == 0 ? 0U : lane_index() * Tiling::items + posted[0].end);
        if (end != 0) seen.end = std::int64_t{first} * Tiling::items + end;
      }
    }
    if (fence) __threadfence();
    if (lane_index() == 0) warp_tallies[warp].set(seen);
    __syncthreads();  // The warps' tallies are written.
#pragma unroll
    for (const shared_slot<input_tally>& slot : warp_tallies) carry_ = carry_ + slot.get();
    carried_to_ = tile;
    return carry_;
  }

 private:
  input_tally carry_{};  ///< Of the tiles before `carried_to_`.
  unsigned carried_to_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
