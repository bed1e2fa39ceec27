// The tiles of the shipped kernels, as measured on an H100.
#pragma once

#include "patterns/stencil/tuned/tile.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

struct stencil_policy {
  /// A launch takes as long as a step on this many bytes for each multiprocessor.
  static constexpr int launch_bytes = 32 << 10;
  /// Where tiles would cover more times the grid than this, a single step does without them.
  static constexpr double most_cover = 2.5;
  /// The time of a turn of a fused tile, over that of a single step on as many cells.
  static constexpr double turn_cost = 1;
  static constexpr bool needs_fast_f64 = true;  ///< To fuse f64, which elsewhere is short of arithmetic, not of memory.

  /// For one step a pass. It fits the shared memory of every GPU.
  static constexpr tile_choice single(int dimensions, int radius, int /*item_bytes*/) {
    if (dimensions == 2) return {.levels = 1, .lanes = 128, .stages = 4, .resident = radius == 1 ? 8 : 4};
    if (radius == 1) return {.levels = 1, .lanes = 32, .teams = 8, .rows = 2, .stages = 3, .resident = 4};
    return {.levels = 1, .lanes = 32, .teams = 8, .rows = 2, .stages = 3, .resident = 2};
  }

  /// For several. There may be none.
  static constexpr tile_choice fused(int dimensions, int radius, int item_bytes) {
    if (dimensions == 2) {
      const int levels = 1 + (item_bytes == 4 ? 8 : 6) / radius;
      return {.levels = levels, .lanes = 32, .stages = 6, .resident = radius == 1 ? 16 : 12, .unrolled = 2};
    }
    if (radius == 1) {
      return {.levels = item_bytes == 4 ? 5 : 4, .lanes = 16, .teams = 16, .rows = 4, .stages = 3, .unrolled = 2};
    }
    if (radius == 2 && item_bytes == 4) return {.levels = 3, .lanes = 16, .teams = 16, .rows = 3, .stages = 3};
    return {};
  }

  /// For GPUs with little shared memory, and grids that suit it better.
  static constexpr tile_choice small_fused(int dimensions, int radius, int item_bytes) {
    if (dimensions == 2 || radius > 1 || item_bytes > 4) return {};
    return {.levels = 3, .lanes = 16, .teams = 16, .rows = 2, .stages = 3, .resident = 2, .unrolled = 2};
  }
};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
