// Which step comes next. Each block works that out for itself from the same tally, so all agree.
#pragma once

#include "patterns/bfs/tuned/state.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

struct plan {
  step next;
  unsigned steps;  ///< Taken so far.
  int tally_in_use;
  int bitmap_in_use;
  int level;  ///< The distance of the vertices that the step finds.
  int team;   ///< The blocks that take part in a push.

  std::int64_t head;        ///< Where the step's input starts in the queue. Its output follows that.
  std::int64_t pieces;      ///< Of input.
  std::int64_t arcs;        ///< Out of the frontier.
  std::int64_t unexplored;  ///< Arcs out of the vertices still to be found, and of those that local levels kept.
};

/// A pull looks at each vertex, and at some of the arcs of those that are not reached.
template <class Policy>
__device__ bool worth_pulling(const plan& now, const problem& job) {
  return now.arcs > Policy::lone_arcs && now.arcs * Policy::pull_gain > now.unexplored + job.vertices;
}

/// For a frontier that is in the queue.
template <class Policy>
__device__ void choose_push(plan& now, bool is_steady) {
  const int blocks = static_cast<int>(gridDim.x);
  const std::int64_t arcs = larger(now.arcs, now.pieces * Policy::local_arcs);  // A short piece takes as many threads.
  if (is_steady && arcs <= std::int64_t{Policy::most_member_arcs} * blocks) {
    now.next = step::push_locally;
    now.team = arcs <= Policy::lone_arcs ? 1 : smaller(blocks, static_cast<int>(arcs - 1) / Policy::member_arcs + 1);
  } else {
    now.next = step::push;
    now.team = blocks;
  }
}

/// Moves on from a step, whose outcome is `done`, to the next.
template <class Policy>
__device__ plan plan_after(const plan last, const tally& done, const problem& job) {
  plan now = last;
  ++now.steps;
  now.tally_in_use = (last.tally_in_use + 1) % tallies_in_turn;
  now.head += last.pieces;
  now.pieces = static_cast<std::int64_t>(done.pieces);
  now.arcs = static_cast<std::int64_t>(done.arcs) + (last.next == step::pull_hubs ? last.arcs : 0);
  if (last.next == step::pull && now.pieces > 0) {
    now.next = step::pull_hubs;
    return now;
  }
  if (last.next == step::collect) {
    choose_push<Policy>(now, false);
    return now;
  }

  // A level is complete.
  const bool pulled = last.next == step::pull || last.next == step::pull_hubs;
  if (pulled) now.bitmap_in_use ^= 1;
  now.unexplored -= now.arcs;
  now.level += 1 + done.local_levels;
  if (now.arcs == 0) {
    now.next = step::done;
  } else if (const bool pulls = worth_pulling<Policy>(now, job); pulls || pulled) {
    now.next = pulls ? step::pull : step::collect;
    now.head = now.pieces = 0;  // Neither reads the queue.
  } else {
    const bool changed_little = larger(now.arcs, last.arcs) <= smaller(now.arcs, last.arcs) * Policy::steady_ratio;
    choose_push<Policy>(now, changed_little || done.local_levels > 0);
  }
  return now;
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
