// Segmented scan in two launches. All that a share needs from those before it is the total of the segment that it
// starts in. So the first launch folds only each share's tail, the items after its last end, and the second scans.
// Short segments are read once, and only those that span shares are read twice.
#pragma once

#include "patterns/segments/share_tree.cuh"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

/// The operator must commute: each lane takes every 32nd item.
template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::warps* warp_size, Policy::blocks_per_processor)
    fold_tails_kernel(const Fold fold, const typename Fold::input* in, const path_shares shares, share_bounds* bounds,
                      const share_tree<Fold, Policy::group> tree) {
  using state = typename Fold::state;
  constexpr int rows = segment_tiling<Fold, Policy>::lane_slots;
  const unsigned share = blockIdx.x * Policy::warps + uniform(warp_index());
  if (share >= tree.shares) return;
  const share_bounds mine = find_share(shares, share);
  if (lane_index() == 0) bounds[share] = mine;

  const std::int64_t start = mine.tail_start(shares.segments);
  const typename Fold::input* items = in + start + lane_index();
  state tail = fold.identity;
#pragma unroll 1
  for (auto left = static_cast<int>(mine.end.item - start) - lane_index(); left > 0; left -= rows * warp_size) {
    state lifted[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      lifted[row] = row * warp_size < left ? fold.lift(items[row * warp_size], 0) : fold.identity;
    }
    tail = fold(tail, fold_pairwise<rows>(lifted, fold));
    items += rows * warp_size;
  }
  tree.post(fold, share, {mine.first_ending(), fold.identity, shuffle_from(warp_fold(tail, fold), 0)},
            [](std::int64_t, const state&) {});
}

/// A warp copies `count` items from its shared memory.
template <class T>
__device__ void write_tile(const T* from, int count, T* to) {
  const int packs = pack<T>::aligned(to) ? count / pack<T>::count : 0;
#pragma unroll 4
  for (int index = lane_index(); index < packs; index += warp_size) {
    store_global(reinterpret_cast<uint4*>(to) + index, reinterpret_cast<const uint4*>(from)[index]);
  }
#pragma unroll 4
  for (int index = packs * pack<T>::count + lane_index(); index < count; index += warp_size) to[index] = from[index];
}

template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::warps* warp_size, Policy::blocks_per_processor)
    scan_segments_kernel(const Fold fold, const typename Fold::input* in, typename Fold::output* out, bool exclusive,
                         const path_shares shares, const share_bounds* bounds,
                         const share_tree<Fold, Policy::group> tree) {
  using state = typename Fold::state;
  using tiling = segment_tiling<Fold, Policy>;
  __shared__ typename tiling::room rooms[Policy::warps];
  const int warp = uniform(warp_index());
  const unsigned share = blockIdx.x * Policy::warps + warp;
  if (share >= tree.shares) return;
  const share_bounds mine = tree.shares > 1 ? bounds[share] : share_bounds{{}, {shares.segments.count, shares.items}};
  if (mine.first.item >= mine.end.item) return;
  auto* results = reinterpret_cast<typename Fold::output*>(rooms[warp].slots);

  // An end at the very start of the share has no item to carry its bit.
  const bool continues =
      mine.first.segment == mine.end.segment || shares.segments.offsets[mine.first.segment + 1] > mine.first.item;
  state carry = continues ? tree.before(fold, share) : fold.identity;
  share_walk<Fold, Policy> walk(in, shares.segments.offsets, mine, rooms[warp]);
  while (!walk.done()) {
    typename share_walk<Fold, Policy>::tile tile;
    walk.take(fold, tile);
    if (tile.items == 0) continue;

    state running = fold.identity;
#pragma unroll
    for (int item = 0; item < tiling::lane_items; ++item) {
      running = (tile.last_bits >> item & 1) != 0 ? fold.identity : fold(running, tile.mine[item]);
    }
    const auto lanes = warp_scan_restarting(fold, carry, running, __ballot_sync(all_lanes, tile.last_bits != 0));
    carry = lanes.total;

    running = lanes.exclusive;
#pragma unroll
    for (int item = 0; item < tiling::lane_items; ++item) {
      const state with_item = fold(running, tile.mine[item]);
      results[lane_index() * tiling::lane_items + item] = fold.finish(exclusive ? running : with_item);
      running = (tile.last_bits >> item & 1) != 0 ? fold.identity : with_item;
    }
    __syncwarp();  // The results are written.
    write_tile(results, tile.items, out + tile.first.item);
  }
}

template <class Policy = segments_policy, class Fold>
void scan_segments(call& run, const Fold& fold, const typename Fold::input* in, std::int64_t size,
                   const segment_list& segments, typename Fold::output* out, bool exclusive) {
  const path_shares shares = segment_tiling<Fold, Policy>::share_out(run.limits(), segments, size);
  const auto tree = share_tree<Fold, Policy::group>::make(run, shares.count());
  auto* bounds = run.scratch<share_bounds>(shares.count());
  const launch_shape shape{divide_up(shares.count(), Policy::warps), Policy::warps * warp_size};
  if (shares.count() > 1) launch(run, fold_tails_kernel<Fold, Policy>, shape, fold, in, shares, bounds, tree);
  launch(run, scan_segments_kernel<Fold, Policy>, shape, fold, in, out, exclusive, shares, bounds, tree);
}

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
