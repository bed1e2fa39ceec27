// The shipped scan, for any fold (fold.cuh).
#pragma once

#include <lanewise/detail/scan_tiles.cuh>
#include <lanewise/detail/scan_walk.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

template <class TilePolicy = scan_policy, class WalkPolicy = walk_policy, class Fold>
void scan_lines(call& run, const Fold& fold, const typename Fold::input* in, typename Fold::output* out,
                const scan_layout& layout, bool exclusive) {
  if (layout.in.length == 0) return;
  constexpr int tile_items = scan_tiling<Fold, TilePolicy>::items;
  if (suits_tiles(run.limits(), layout.in, tile_items) && suits_tiles(run.limits(), layout.out, tile_items)) {
    scan_tiles<TilePolicy>(run, fold, in, out, layout, exclusive);
  } else {
    scan_walk<WalkPolicy>(run, fold, {in, out, nullptr, nullptr}, layout, exclusive);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
