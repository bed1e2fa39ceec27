// A level in which each vertex that is not reached looks for a parent. Any reached neighbour will do: one from an
// earlier level would have reached it already. So the level needs only the bitmap as it was, and no frontier.
//
// A warp lists the waiting vertices of a tile, and goes over the list in rounds. Most find a parent among their first
// few arcs. Those that are left close ranks, and get more lanes each.
#pragma once

#include <lanewise/detail/ptx.cuh>

#include "patterns/bfs/tuned/queue.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

template <class Policy>
struct pull_tile {
  unsigned reached[Policy::tile_words];
  std::uint16_t waiting[Policy::tile_words * word_bits];  ///< Counted from the tile's first vertex.
};

__device__ inline int count_before_lane(unsigned lanes) { return __popc(lanes & ((1U << lane_index()) - 1)); }

/// Lists the vertices that are not reached and have arcs coming in. Lane w holds the tile's `word` w.
template <class Policy>
__device__ int list_waiting(const neighbour_lists& incoming, std::int32_t origin, unsigned word,
                            pull_tile<Policy>& tile) {
  unsigned firsts[Policy::tile_words] = {};  // Degrees are below 2^32, so the low halves tell.
  unsigned ends[Policy::tile_words] = {};
#pragma unroll
  for (int index = 0; index < Policy::tile_words; ++index) {
    if ((shuffle_from(word, index) >> lane_index() & 1) != 0) continue;
    const std::int64_t* const offsets = incoming.offsets + origin + index * word_bits + lane_index();
    firsts[index] = static_cast<unsigned>(offsets[0]);
    ends[index] = static_cast<unsigned>(offsets[1]);
  }
  int size = 0;
#pragma unroll
  for (int index = 0; index < Policy::tile_words; ++index) {
    const bool waits = firsts[index] != ends[index];
    const unsigned lanes = __ballot_sync(all_lanes, waits);
    const auto vertex = static_cast<std::uint16_t>(index * word_bits + lane_index());
    if (waits) tile.waiting[size + count_before_lane(lanes)] = vertex;
    size += __popc(lanes);
  }
  return size;
}

/// Tries some of the arcs, `stride` apart from number `arc` on. Returns a neighbour that is reached, if there is one.
template <class Policy>
__device__ std::int32_t find_parent(const search& all, const unsigned* reached, const arc_range& arcs, int arc,
                                    int stride) {
  constexpr int tries = Policy::tries_per_lane;
  const std::int32_t* const neighbours = all.job.incoming.neighbours + arcs.first + arc;
  std::int32_t sources[tries];
#pragma unroll
  for (int item = 0; item < tries; ++item) {
    sources[item] = item * stride < arcs.count - arc ? __ldg(neighbours + item * stride) : unreached;
  }
  std::int32_t parent = unreached;
#pragma unroll
  for (int first = 0; first < tries; first += Policy::probes_at_once) {
    const std::int32_t* const some = sources + first;
    unsigned words[Policy::probes_at_once] = {};
#pragma unroll
    for (int item = 0; item < Policy::probes_at_once; ++item) {
      if (parent == unreached && some[item] != unreached) words[item] = reached[word_of(some[item])];
    }
#pragma unroll
    for (int item = 0; item < Policy::probes_at_once; ++item) {
      if ((words[item] & bit_of(some[item])) != 0) parent = some[item];
    }
  }
  return parent;
}

/// A round tries as many arcs of a vertex as all before it, or more if lanes would be idle.
template <class Policy>
__device__ bool deserve_more_lanes(int lanes, int vertices, int tried) {
  return lanes < warp_size && (2 * lanes * Policy::tries_per_lane <= tried || 2 * lanes * vertices <= warp_size);
}

/// A warp finds parents for the `size` vertices that are listed in its tile. It queues what is left of the hubs' arcs.
template <class Policy>
__device__ std::int64_t pull_listed(const search& all, const plan& now, std::int32_t origin, int size,
                                    pull_tile<Policy>& tile) {
  const problem& job = all.job;
  const unsigned* const reached = all.bitmap(now.bitmap_in_use);
  const bool undirected = job.incoming.offsets == job.outgoing.offsets;
  std::int64_t found_arcs = 0;
  int tried = 0;
  int shift = 0;  // Each vertex has 2^shift lanes.
  while (size > 0 && tried < Policy::hub_tries) {
    while (deserve_more_lanes<Policy>(1 << shift, size, tried)) ++shift;
    const int lanes = 1 << shift;
    const int rank = lane_index() & (lanes - 1);
    const unsigned group = all_lanes >> (warp_size - lanes) << (lane_index() - rank);
    const int tried_after = tried + lanes * Policy::tries_per_lane;

    int kept = 0;
    for (int first = 0; first < size; first += warp_size >> shift) {
      const int index = first + (lane_index() >> shift);
      arc_range arcs{};
      if (index < size) arcs = arcs_of(job.incoming, origin + tile.waiting[index]);
      const std::int32_t parent = find_parent<Policy>(all, reached, arcs, tried + rank, lanes);
      const unsigned finders = __ballot_sync(all_lanes, parent != unreached) & group;
      if (lane_index() == lowest_bit(finders)) {
        record(job, arcs.vertex, now.level, parent);
        atomicOr(&tile.reached[word_of(arcs.vertex - origin)], bit_of(arcs.vertex));
        found_arcs += undirected ? arcs.count : arcs_of(job.outgoing, arcs.vertex).count;
      }
      const bool waits = rank == 0 && finders == 0 && arcs.count > tried_after;
      const unsigned waiters = __ballot_sync(all_lanes, waits);
      __syncwarp();  // These places in the list have been read.
      if (waits) tile.waiting[kept + count_before_lane(waiters)] = static_cast<std::uint16_t>(arcs.vertex - origin);
      kept += __popc(waiters);
    }
    __syncwarp();  // The shorter list is written.
    size = kept;
    tried = tried_after;
  }

  for (int first = 0; first < size; first += warp_size) {
    arc_range rest{};
    if (first + lane_index() < size) {
      const arc_range arcs = arcs_of(job.incoming, origin + tile.waiting[first + lane_index()]);
      rest = {arcs.first + tried, arcs.vertex, arcs.count - tried};
    }
    enqueue<Policy>(all, now, {rest});
  }
  return found_arcs;
}

template <class Policy>
__device__ std::int64_t pull(const search& all, const plan& now, pull_tile<Policy>& tile) {
  // A small graph has small tiles, so that all warps get one.
  const int tile_words = smaller(Policy::tile_words, (all.words - 1) / warps_in_grid() + 1);
  std::int64_t found_arcs = 0;
  for (int first = warp_in_grid() * tile_words; first < all.words; first += warps_in_grid() * tile_words) {
    const int index = first + lane_index();
    const bool has_word = lane_index() < tile_words && index < all.words;
    const unsigned word = has_word ? all.bitmap(now.bitmap_in_use)[index] : ~0U;
    if (has_word) tile.reached[lane_index()] = word;
    const int size = list_waiting(all.job.incoming, first * word_bits, word, tile);
    __syncwarp();  // The tile is ready.
    found_arcs += pull_listed(all, now, first * word_bits, size, tile);
    __syncwarp();  // All lanes are done with it.
    if (has_word) all.bitmap(now.bitmap_in_use ^ 1)[index] = tile.reached[lane_index()];
    note_progress();
  }
  return found_arcs;
}

/// Finishes a pull: each warp tries some of the pieces that were queued.
template <class Policy>
__device__ std::int64_t pull_hubs(const search& all, const plan& now) {
  std::int64_t found_arcs = 0;
  for (std::int64_t index = warp_in_grid(); index < now.pieces; index += warps_in_grid()) {
    const arc_range piece = all.queue[now.head + index];
    for (int tried = 0; tried < piece.count; tried += warp_size * Policy::tries_per_lane) {
      const std::int32_t parent =
          find_parent<Policy>(all, all.bitmap(now.bitmap_in_use), piece, tried + lane_index(), warp_size);
      const unsigned finders = __ballot_sync(all_lanes, parent != unreached);
      if (lane_index() == lowest_bit(finders) && claim(all.bitmap(now.bitmap_in_use ^ 1), piece.vertex)) {
        record(all.job, piece.vertex, now.level, parent);
        found_arcs += arcs_of(all.job.outgoing, piece.vertex).count;
      }
    }
  }
  return found_arcs;
}

/// Queues the vertices that the last pull found, for a push. They are where the two bitmaps differ.
template <class Policy>
__device__ std::int64_t collect(const search& all, const plan& now) {
  std::int64_t arcs = 0;
  for (int first = warp_in_grid() * warp_size; first < all.words; first += warps_in_grid() * warp_size) {
    const int index = first + lane_index();
    unsigned bits = index < all.words ? all.bitmap(0)[index] ^ all.bitmap(1)[index] : 0;
    while (__any_sync(all_lanes, bits != 0)) {
      arc_range found[Policy::arcs_per_lane] = {};
#pragma unroll
      for (arc_range& range : found) {
        if (bits != 0) range = arcs_of(all.job.outgoing, index * word_bits + lowest_bit(bits));
        bits &= bits - 1;
      }
      arcs += enqueue<Policy>(all, now, found);
    }
  }
  return arcs;
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
