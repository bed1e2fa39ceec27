// The bricks and tiles of the shipped kernels, as measured on Hopper GPUs. An empty choice means that there is none.
#pragma once

#include "patterns/stencil/tuned/bricks.cuh"
#include "patterns/stencil/tuned/tile.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

struct stencil_policy {
  /// A launch takes as long as a step on this many bytes for each multiprocessor.
  static constexpr int launch_bytes = 44 << 10;
  /// The time of a turn of a fused tile, over that of a single step on as many cells.
  static constexpr double turn_cost = 1.1;
  /// The time of a single step whose grids stay in the cache, over that of one from memory.
  static constexpr double cached_cost = 0.7;
  static constexpr bool needs_fast_f64 = true;  ///< To fuse f64, which elsewhere is short of arithmetic, not of memory.

  /// Of one slice of a band of bricks. The cache must hold a dozen of these, and as many of the output.
  static std::int64_t band_bytes(const device_limits& limits) {
    return larger<std::int64_t>(limits.cache_bytes / 32, 1);
  }

  /// The first choice for one step.
  static constexpr brick_choice packed_brick(star kind) {
    const int columns = items_per_pack(kind.item_bytes);
    if (kind.dimensions == 2) {
      if (kind.radius > columns) return {};
      return {.slices = 4, .columns = columns, .resident = kind.radius == 1 ? 8 : 5};
    }
    if (kind.radius == 1) return {.slices = 4, .rows = 2, .columns = columns, .resident = 4};
    if (kind.radius == 2 && kind.item_bytes == 4) return {.slices = 4, .columns = columns, .resident = 4};
    return {};
  }

  /// The second, where tiles would cover the grid at least `too_much_cover` times.
  static constexpr brick_choice narrow_brick(star kind) {
    if (kind.dimensions == 2) return {.slices = kind.radius <= 2 ? 8 : 4, .resident = kind.radius == 1 ? 8 : 4};
    if (kind.radius == 1) return {.slices = 4, .rows = 16 / kind.item_bytes, .resident = 5};
    return {.slices = kind.radius == 2 ? 4 : 2, .resident = 3};
  }

  static constexpr double too_much_cover(star kind) { return kind.radius == 1 ? 0 : kind.radius == 2 ? 1.6 : 2.5; }

  /// The third, if it fits shared memory and wastes no more than the last.
  static constexpr tile_choice large_single(star kind) {
    if (kind.dimensions == 2 || kind.radius <= 2) return {};
    return {.levels = 1, .lanes = 32, .teams = 16, .rows = 2, .stages = 3};
  }

  /// The last, which takes any grid on any GPU.
  static constexpr tile_choice single(star kind) {
    if (kind.dimensions == 2) return {.levels = 1, .lanes = 128, .stages = 4, .resident = 4};
    return {.levels = 1, .lanes = 32, .teams = 8, .rows = 2, .stages = 3, .resident = 2};
  }

  /// For several steps in a pass.
  static constexpr tile_choice fused(star kind) {
    const bool f32 = kind.item_bytes == 4;
    if (kind.dimensions == 2) {
      const int levels = 1 + (f32 ? 8 : 6) / kind.radius;
      return {.levels = levels, .lanes = 32, .stages = 6, .resident = kind.radius == 1 ? 16 : 12};
    }
    if (kind.radius == 1 && f32) return {.levels = 5, .lanes = 16, .teams = 16, .rows = 4, .stages = 3};
    if (kind.radius == 1) return {.levels = 3, .lanes = 32, .teams = 12, .rows = 4, .stages = 3};
    if (kind.radius == 2 && f32) return {.levels = 3, .lanes = 16, .teams = 16, .rows = 3, .stages = 3};
    return {};
  }

  /// The same for GPUs with little shared memory, and for small grids.
  static constexpr tile_choice small_fused(star kind) {
    if (kind.dimensions == 2 || kind.radius > 1 || kind.item_bytes > 4) return {};
    return {.levels = 3, .lanes = 16, .teams = 16, .rows = 2, .stages = 3, .resident = 2};
  }
};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
