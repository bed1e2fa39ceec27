// The shipped stencil with small tiles, and fused wherever it can be, so that small grids have seams along each axis.
#include "patterns/stencil/tuned/fusing.cuh"
#include "patterns/stencil/tuned/policy.cuh"
#include "patterns/stencil/tuned/single.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

struct tiny_policy : stencil_policy {
  static constexpr double most_cover = 4;
  static constexpr double turn_cost = 0;
  static constexpr bool needs_fast_f64 = false;

  static constexpr tile_choice single(int dimensions, int /*radius*/, int item_bytes) {
    if (dimensions == 2) return {.levels = 1, .lanes = 32, .stages = 3};
    return {.levels = 1, .lanes = 2 * item_bytes, .teams = 4, .rows = 2, .stages = 2};
  }

  static constexpr tile_choice fused(int dimensions, int radius, int item_bytes) {
    if (dimensions == 2) return {.levels = 3, .lanes = 32, .stages = 3};
    if (radius > 2) return {};
    return {.levels = 4 - radius, .lanes = 2 * item_bytes, .teams = 8, .rows = 2, .stages = 3};
  }

  static constexpr tile_choice small_fused(int, int, int) { return {}; }
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = [](call& run, const problem& job) {
                                      fuse_steps<tiny_policy>(run, job, step_once<tiny_policy>);
                                    }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
