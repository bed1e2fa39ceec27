// Reduces dense lines in one launch.
//
// Each block folds one tile. It then leaves its result in scratch, and the last block of each group to arrive folds the
// group's results, and so on up, so no block ever waits for another. Every step combines neighbours in pairs. The whole
// is therefore one binary tree over the indices, whatever the tile size, and the operator need not commute.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// All powers of two.
struct reduce_policy {
  static constexpr int threads = 512;
  static constexpr int bytes_per_thread = 128;
  static constexpr int results_per_lane = 8;  ///< When a warp folds the results of a group of blocks.
};

template <class Fold, class Policy>
struct reduce_tiling {
  using loaded = pack<typename Fold::input>;
  static constexpr int warps = Policy::threads / warp_size;
  static constexpr int rows = power_of_two_below(Policy::bytes_per_thread / larger<int>(loaded::bytes, pack_bytes));
  static constexpr int warp_items = rows * warp_size * loaded::count;
  static constexpr int items = warps * warp_items;
  static constexpr int group = warp_size * Policy::results_per_lane;
};

/// Folds the warp's part of a tile, which starts at index `first` of the line. Lane 0 gets the result.
template <class Tiling, class Fold>
__device__ typename Fold::state fold_warp_items(const Fold& fold, const typename Fold::input* line, std::int64_t first,
                                                std::int64_t length) {
  using state = typename Fold::state;
  constexpr int count = Tiling::loaded::count;
  typename Tiling::loaded packs[Tiling::rows];
  load_rows(packs, line + first, length - first, fold.padding());

  state rows[Tiling::rows];
#pragma unroll
  for (int row = 0; row < Tiling::rows; ++row) {
    const auto loaded = packs[row].unpack();
    state lifted[count];
#pragma unroll
    for (int item = 0; item < count; ++item) lifted[item] = fold.lift(loaded.items[item], item);
    rows[row] = fold.moved(fold_pairwise<count>(lifted, fold), (row * warp_size + lane_index()) * count);
    rows[row] = warp_fold(rows[row], fold);
  }
  return fold.moved(fold_pairwise<Tiling::rows>(rows, fold), first);
}

template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::threads)
    reduce_tiles_kernel(const Fold fold, const typename Fold::input* in, typename Fold::output* out,
                        const tiled_lines layout, typename Fold::state* results, unsigned* arrivals) {
  using state = typename Fold::state;
  using tiling = reduce_tiling<Fold, Policy>;
  __shared__ shared_slot<state> warp_results[tiling::warps];
  const unsigned line = blockIdx.x / layout.tiles_per_line;
  unsigned position = blockIdx.x % layout.tiles_per_line;
  const int lane = lane_index();
  const int warp = uniform(warp_index());

  const std::int64_t first = std::int64_t{position} * tiling::items + warp * tiling::warp_items;
  state value = fold_warp_items<tiling>(fold, in + line * layout.in_stride, first, layout.length);
  if (lane == 0) warp_results[warp].set(value);
  __syncthreads();  // Every warp's result is written.
  if (warp != 0) return;
  value = warp_fold(warp_results[lane % tiling::warps].get(), fold, tiling::warps);

  for (unsigned count = layout.tiles_per_line; count > 1;) {
    const unsigned groups = divide_up(count, tiling::group);
    const unsigned group = position / tiling::group;
    const unsigned members = smaller<unsigned>(tiling::group, count - group * tiling::group);
    bool last = false;
    if (lane == 0) {
      results[line * count + position] = value;
      last = arrive_last(arrivals + line * groups + group, members);
    }
    __syncwarp();  // What lane 0 may now see, the other lanes may too.
    if (!shuffle_from(last, 0)) return;

    state siblings[Policy::results_per_lane];
#pragma unroll
    for (int item = 0; item < Policy::results_per_lane; ++item) {
      const unsigned member = lane * Policy::results_per_lane + item;
      siblings[item] = member < members ? results[line * count + group * tiling::group + member] : fold.identity;
    }
    value = warp_fold(fold_pairwise<Policy::results_per_lane>(siblings, fold), fold);

    results += layout.count * count;
    arrivals += layout.count * groups;
    count = groups;
    position = group;
  }
  // The identity turns a sum of -0.0 into 0.0, as in NumPy.
  if (lane == 0) out[line * layout.out_stride] = fold.finish(fold(value, fold.identity));
}

template <class Policy, class Fold>
void reduce_tiles(call& run, const Fold& fold, const typename Fold::input* in, typename Fold::output* out,
                  const reduce_layout& layout) {
  using tiling = reduce_tiling<Fold, Policy>;
  const auto tiled = tiled_lines::make(layout.in, layout.out, tiling::items);
  std::int64_t results = 0;
  std::int64_t groups = 0;
  for (std::int64_t count = tiled.tiles_per_line; count > 1; count = divide_up(count, tiling::group)) {
    results += layout.in.count * count;
    groups += layout.in.count * divide_up(count, tiling::group);
  }
  launch(run, reduce_tiles_kernel<Fold, Policy>, {tiled.tiles(), Policy::threads}, fold, in, out, tiled,
         run.scratch<typename Fold::state>(results), run.zeroed_scratch<unsigned>(groups));
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
