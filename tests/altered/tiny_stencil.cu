// The shipped stencil with small tiles, and fused wherever it can be, so that small grids have seams along each axis.
#include "patterns/stencil/tuned/fusing.cuh"
#include "patterns/stencil/tuned/policy.cuh"
#include "patterns/stencil/tuned/single.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

struct tiny_policy : stencil_policy {
  static constexpr double turn_cost = 0;
  static constexpr bool needs_fast_f64 = false;

  // The shipped policy gives most small grids to bricks. Here only narrow ones get them, in several bands.
  static std::int64_t band_bytes(const device_limits&) { return 1 << 10; }
  static constexpr double too_much_cover(star) { return 3; }
  static constexpr brick_choice packed_brick(star) { return {}; }
  static constexpr brick_choice narrow_brick(star kind) { return {.slices = kind.dimensions == 3 ? 2 : 0}; }
  static constexpr tile_choice large_single(star) { return {}; }
  static constexpr tile_choice small_fused(star) { return {}; }

  static constexpr tile_choice single(star kind) {
    if (kind.dimensions == 2) return {.levels = 1, .lanes = 32, .stages = 3};
    return {.levels = 1, .lanes = 2 * kind.item_bytes, .teams = 4, .rows = 2, .stages = 2};
  }

  static constexpr tile_choice fused(star kind) {
    if (kind.dimensions == 2) return {.levels = 3, .lanes = 32, .stages = 3};
    if (kind.radius > 2) return {};
    return {.levels = 4 - kind.radius, .lanes = 2 * kind.item_bytes, .teams = 8, .rows = 2, .stages = 3};
  }
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = [](call& run, const problem& job) {
                                      fuse_steps<tiny_policy>(run, job, step_once<tiny_policy>);
                                    }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
