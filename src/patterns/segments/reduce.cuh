// Segmented reduce in one launch. Each warp writes the results of the segments that end in its share, except the first,
// which may have begun in an earlier share and is left to share_tree.cuh.
#pragma once

#include "patterns/segments/share_tree.cuh"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::warps* warp_size, Policy::blocks_per_processor)
    reduce_segments_kernel(const Fold fold, const typename Fold::input* in, typename Fold::output* out,
                           const path_shares shares, const share_tree<Fold, Policy::group> tree) {
  using state = typename Fold::state;
  using tiling = segment_tiling<Fold, Policy>;
  __shared__ typename tiling::room rooms[Policy::warps];
  const int lane = lane_index();
  const int warp = uniform(warp_index());
  const unsigned share = blockIdx.x * Policy::warps + warp;
  if (share >= tree.shares) return;
  auto& room = rooms[warp];
  auto* totals = reinterpret_cast<state*>(room.slots);
  const auto complete = [&](std::int64_t segment, const state& total) { out[segment] = fold.finish(total); };

  loose_ends<state> loose{no_segment, fold.identity, fold.identity};
  share_walk<Fold, Policy> walk(in, shares.segments.offsets, find_share(shares, share), room);
  while (!walk.done()) {
    typename share_walk<Fold, Policy>::tile tile;
    walk.take(fold, tile);

    // A segment's total takes the place of its last item.
    state* mine = totals + lane * tiling::lane_items;
    state running = fold.identity;
#pragma unroll
    for (int item = 0; item < tiling::lane_items; ++item) {
      running = fold(running, tile.mine[item]);
      if ((tile.last_bits >> item & 1) != 0) {
        mine[item] = running;
        running = fold.identity;
      }
    }
    const auto lanes = warp_scan_restarting(fold, loose.tail, running, __ballot_sync(all_lanes, tile.last_bits != 0));
    loose.tail = lanes.total;
    if (tile.last_bits != 0) {
      state& first_total = mine[__ffs(static_cast<int>(tile.last_bits)) - 1];
      first_total = fold(lanes.exclusive, first_total);
    }
    __syncwarp();  // The totals are written.

    const auto total_of = [&](int index) {
      const int end = room.ends[index + 1];
      return end > room.ends[index] ? totals[end - 1] : fold.identity;
    };
    const bool has_head = tile.ends > 0 && loose.segment == no_segment;
    if (has_head) loose = {tile.first.segment, total_of(0), loose.tail};
#pragma unroll 2
    for (int index = lane + (has_head ? 1 : 0); index < tile.ends; index += warp_size) {
      complete(tile.first.segment + index, total_of(index));
    }
  }
  tree.post(fold, share, loose, complete);
}

template <class Policy = segments_policy, class Fold>
void reduce_segments(call& run, const Fold& fold, const typename Fold::input* in, std::int64_t size,
                     const segment_list& segments, typename Fold::output* out) {
  const path_shares shares = segment_tiling<Fold, Policy>::share_out(run.limits(), segments, size);
  launch(run, reduce_segments_kernel<Fold, Policy>,
         {divide_up(shares.count(), Policy::warps), Policy::warps * warp_size}, fold, in, out, shares,
         share_tree<Fold, Policy::group>::make(run, shares.count()));
}

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
