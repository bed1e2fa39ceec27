// The shipped reduce, for any fold (fold.cuh).
#pragma once

#include <lanewise/detail/reduce_tiles.cuh>
#include <lanewise/detail/reduce_walk.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

template <class TilePolicy = reduce_policy, class WalkPolicy = walk_policy, class Fold>
void reduce_lines(call& run, const Fold& fold, const typename Fold::input* in, typename Fold::output* out,
                  const reduce_layout& layout) {
  if (layout.out.rank == 1 && suits_tiles(run.limits(), layout.in, reduce_tiling<Fold, TilePolicy>::items)) {
    reduce_tiles<TilePolicy>(run, fold, in, out, layout);
  } else {
    reduce_walk<WalkPolicy>(run, fold, in, out, layout);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
