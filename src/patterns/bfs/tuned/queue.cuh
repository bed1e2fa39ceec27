// The frontier in global memory. It lists pieces of neighbour lists rather than vertices, so a hub is shared by as many
// warps as it has pieces, and whoever reads a piece need not look up its offsets.
#pragma once

#include "patterns/bfs/tuned/plan.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

__device__ inline lane_prefix<unsigned> sums_across_warp(unsigned value) {
  return warp_scan(value, 0U, [](unsigned a, unsigned b) { return a + b; });
}

template <int Arcs>
__device__ int pieces_in(const arc_range& whole) {
  return static_cast<int>((static_cast<unsigned>(whole.count) + Arcs - 1) / Arcs);
}

/// Past the last piece, it is empty.
template <int Arcs>
__device__ arc_range piece_of(const arc_range& whole, int piece) {
  return {whole.first + piece * Arcs, whole.vertex, larger(0, smaller(Arcs, whole.count - piece * Arcs))};
}

/// A warp appends its lanes' ranges, of which any may be empty, with one atomic. Returns the lane's number of arcs.
template <class Policy, int Count>
__device__ std::int64_t enqueue(const search& all, const plan& now, const arc_range (&ranges)[Count]) {
  constexpr int piece_arcs = Policy::piece_arcs;
  unsigned pieces = 0;
  std::int64_t arcs = 0;
#pragma unroll
  for (const arc_range& range : ranges) {
    pieces += pieces_in<piece_arcs>(range);
    arcs += range.count;
  }
  if (!__any_sync(all_lanes, pieces > 0)) return 0;

  const lane_prefix<unsigned> before = sums_across_warp(pieces);
  counter start = 0;
  if (lane_index() == 0) start = atomicAdd(&all.meeting->tallies[now.tally_in_use].pieces, counter{before.total});
  arc_range* const warp_out = all.queue + now.head + now.pieces + uniform(start);

  unsigned place = before.exclusive;
#pragma unroll
  for (const arc_range& range : ranges) {
    if (range.count > 0) warp_out[place] = piece_of<piece_arcs>(range, 0);
    // The whole warp writes the other pieces of each long range.
    for (unsigned owners = __ballot_sync(all_lanes, range.count > piece_arcs); owners != 0; owners &= owners - 1) {
      const arc_range whole = shuffle_from(range, lowest_bit(owners));
      arc_range* const out = warp_out + shuffle_from(place, lowest_bit(owners));
#pragma unroll 1
      for (int piece = 1 + lane_index(); piece < pieces_in<piece_arcs>(whole); piece += warp_size) {
        out[piece] = piece_of<piece_arcs>(whole, piece);
      }
    }
    place += pieces_in<piece_arcs>(range);
  }
  return arcs;
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
