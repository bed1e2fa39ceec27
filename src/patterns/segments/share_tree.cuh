// Joins the loose ends of the shares (shares.hpp) in the launch that made them.
//
// Each warp posts its share's. The last of a group to arrive joins the group's and posts them one level up, and so on.
// The tree is fixed by the shares' numbers, so floats round the same whichever warp comes last.
#pragma once

#include "patterns/segments/warp_share.cuh"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

template <class Fold, int Group>
struct share_tree {
  using state = typename Fold::state;
  using node = loose_ends<state>;

  node* nodes;  ///< Level after level.
  unsigned* arrivals;
  unsigned shares;

  static share_tree make(call& run, std::int64_t shares) {
    std::int64_t nodes = 0;
    std::int64_t groups = 0;
    for (std::int64_t count = shares; count > 1; count = divide_up(count, Group)) {
      nodes += count;
      groups += divide_up(count, Group);
    }
    return {run.scratch<node>(nodes), run.zeroed_scratch<unsigned>(groups), static_cast<unsigned>(shares)};
  }

  /// All lanes pass the same `mine`. Some lane of some warp calls `complete(segment, total)` for each `mine.segment`.
  template <class Complete>
  __device__ void post(const Fold& fold, unsigned position, node mine, Complete complete) const {
    const unsigned lane = lane_index();
    node* level = nodes;
    unsigned* counters = arrivals;
    for (unsigned count = shares; count > 1;) {
      const unsigned group = position / Group;
      const unsigned members = smaller<unsigned>(Group, count - group * Group);
      bool last = false;
      if (lane == 0) {
        level[position] = mine;
        last = arrive_last(counters + group, members);
      }
      __syncwarp();  // What lane 0 may now see, the other lanes may too.
      if (!shuffle_from(last, 0)) return;

      node member = lane < members ? level[group * Group + lane] : node{no_segment, fold.identity, fold.identity};
      const unsigned closing = __ballot_sync(all_lanes, member.segment != no_segment);
      const lane_prefix<state> tails = warp_scan_restarting(fold, fold.identity, member.tail, closing);
      member.head = fold(tails.exclusive, member.head);
      member.tail = tails.total;
      // Only the first segment that ends in the group can have begun before it.
      const unsigned first = larger(__ffs(static_cast<int>(closing)) - 1, 0);
      if (member.segment != no_segment && lane != first) complete(member.segment, member.head);
      mine = shuffle_from(member, static_cast<int>(first));

      level += count;
      count = divide_up(count, Group);
      counters += count;
      position = group;
    }
    if (lane == 0 && mine.segment != no_segment) complete(mine.segment, mine.head);
  }

  /// In a later launch: the total of the items from the last end before a share up to that share.
  __device__ state before(const Fold& fold, unsigned position) const {
    const unsigned lane = lane_index();
    state total = fold.identity;
    const node* level = nodes;
    for (unsigned count = shares; position > 0; level += count, count = divide_up(count, Group), position /= Group) {
      const unsigned earlier = position % Group;
      const node member =
          lane < earlier ? level[position - earlier + lane] : node{no_segment, fold.identity, fold.identity};
      const unsigned closing = __ballot_sync(all_lanes, member.segment != no_segment);
      total = fold(warp_scan_restarting(fold, fold.identity, member.tail, closing).total, total);
      if (closing != 0) break;
    }
    return total;
  }
};

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
