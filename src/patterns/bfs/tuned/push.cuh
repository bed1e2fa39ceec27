// A level that follows the arcs out of the queued frontier. A warp takes 32 pieces and deals their arcs evenly to its
// lanes, so no lane's work depends on a degree.
#pragma once

#include <lanewise/detail/ptx.cuh>

#include "patterns/bfs/tuned/queue.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// The last lane whose `start` is at most `arc`. Starts rise with the lane.
__device__ inline int lane_with_arc(unsigned start, unsigned arc) {
  int lane = 0;
#pragma unroll
  for (int stride = warp_size / 2; stride > 0; stride /= 2) {
    if (shuffle_from(start, lane + stride) <= arc) lane += stride;
  }
  return lane;
}

/// A warp follows the arcs of each lane's `share`, `Count` to a lane at a time. All its lanes then call `keep` with the
/// arcs out of the vertices that they found, which are empty where they found none.
template <int Count, class Keep>
__device__ void push_shares(const search& all, const plan& now, const arc_range& share, Keep keep) {
  unsigned* const reached = all.bitmap(now.bitmap_in_use);
  const lane_prefix<unsigned> arcs = sums_across_warp(share.count);
  const std::int64_t origin = share.first - arcs.exclusive;

  for (unsigned done = 0; done < arcs.total; done += Count * warp_size) {
    std::int32_t targets[Count] = {};
    std::int32_t parents[Count] = {};
    bool is_new[Count] = {};
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      if (done + item * warp_size >= arcs.total) break;
      const unsigned arc = done + item * warp_size + lane_index();
      const int owner = lane_with_arc(arcs.exclusive, arc);
      const std::int64_t position = shuffle_from(origin, owner) + arc;
      parents[item] = shuffle_from(share.vertex, owner);
      is_new[item] = arc < arcs.total;
      if (is_new[item]) targets[item] = __ldg(all.job.outgoing.neighbours + position);
    }

    // Each loop starts all its accesses before the next waits for one. Many arcs may lead to one vertex, and their
    // atomics would take turns, so a lane looks first.
    unsigned words[Count] = {};
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      if (is_new[item]) words[item] = static_cast<volatile unsigned*>(reached)[word_of(targets[item])];
    }
#pragma unroll
    for (int item = 0; item < Count; ++item) is_new[item] &= (words[item] & bit_of(targets[item])) == 0;
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      if (is_new[item]) words[item] = atomicOr(reached + word_of(targets[item]), bit_of(targets[item]));
    }
    std::int64_t firsts[Count] = {};
    std::int64_t ends[Count] = {};
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      if (!is_new[item] || (words[item] & bit_of(targets[item])) != 0) continue;
      firsts[item] = __ldg(all.job.outgoing.offsets + targets[item]);
      ends[item] = __ldg(all.job.outgoing.offsets + targets[item] + 1);
      record(all.job, targets[item], now.level, parents[item]);
    }
    arc_range found[Count];
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      found[item] = {firsts[item], targets[item], static_cast<std::int32_t>(ends[item] - firsts[item])};
    }
    keep(found);
  }
}

/// The team's warps take shares in turn. A hub's pieces lie side by side, so they go to different warps.
template <class Policy, int Count, class Keep>
__device__ void push_level(const search& all, const plan& now, Keep keep) {
  const std::int64_t team_warps = Policy::threads / warp_size * now.team;
  // A share is a piece. But a few long pieces would leave most warps idle, so those are split into an arc a lane.
  constexpr int parts = Policy::piece_arcs / warp_size;
  const bool splits = now.arcs > now.pieces * warp_size && now.pieces * parts <= 2 * team_warps;
  const std::int64_t shares = splits ? now.pieces * parts : now.pieces;

  // No more warps than have a share each, and an arc for each lane.
  const auto useful_warps = static_cast<int>(smaller(smaller(shares, now.arcs / warp_size + 1), team_warps));
  const int block_warps = (useful_warps - 1) / now.team + 1;
  if (warp_index() >= block_warps) return;

  const int stride = block_warps * now.team;
  for (std::int64_t first = blockIdx.x * block_warps + warp_index(); first < shares; first += stride * warp_size) {
    const std::int64_t index = first + lane_index() * stride;
    arc_range share{};
    if (index < shares) share = all.queue[now.head + (splits ? index / parts : index)];
    if (splits) share = piece_of<warp_size>(share, static_cast<int>(index % parts));
    push_shares<Count>(all, now, share, keep);
    note_progress();
  }
}

/// Returns the thread's part of the new frontier's arcs, as each step does.
template <class Policy>
__device__ std::int64_t push(const search& all, const plan& now) {
  std::int64_t arcs = 0;
  push_level<Policy, Policy::arcs_per_lane>(all, now,
                                            [&](const auto& found) { arcs += enqueue<Policy>(all, now, found); });
  return arcs;
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
