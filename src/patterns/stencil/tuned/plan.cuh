// From a pass to a launch: how many tiles there are, and how far each block marches.
#pragma once

#include <cstdlib>

#include "patterns/stencil/tuned/march.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

template <class Tile, class T>
bool is_packed(const cells<T>& all) {
  return rows_start_on_packs(all) && std::abs(all.y_stride) < INT_MAX / (Tile::stage_height + 1);
}

/// Tiles of `size` cells that start `step` apart.
inline std::int64_t tiles_along(std::int64_t extent, int size, int step) {
  return 1 + divide_up(larger<std::int64_t>(extent - size, 0), step);
}

/// Short stretches fill the GPU evenly, but each costs `overhead` turns more than it has slices.
inline int best_stretch(std::int64_t length, std::int64_t tiles, std::int64_t blocks_at_once, int overhead) {
  constexpr std::int64_t longest = 1 << 30;
  std::int64_t best = 0, least_turns = INT64_MAX;
  for (int waves = 1; waves <= 8; ++waves) {
    const std::int64_t stretches = larger<std::int64_t>(waves * blocks_at_once / tiles, 1);
    const std::int64_t stretch = smaller(divide_up(length, stretches), longest);
    const std::int64_t turns = divide_up(tiles * divide_up(length, stretch), blocks_at_once) * (stretch + overhead);
    if (turns >= least_turns) continue;
    least_turns = turns;
    best = stretch;
  }
  return static_cast<int>(best);
}

template <class Tile>
std::int64_t blocks_at_once(const device_limits& limits) {
  const int room =
      smaller(limits.shared_bytes_per_block / Tile::shared_bytes(false), limits.threads_per_processor / Tile::threads);
  return limits.processors * clamped(room, 1, Tile::resident);
}

template <class Tile, class Sweep>
int shared_bytes_of(const march<Sweep>& plan) {
  return Tile::shared_bytes(plan.packed_out && plan.width % Tile::columns == 0);
}

template <class Tile, class Sweep>
march<Sweep> march_of(const device_limits& limits, const Sweep& grids, int steps) {
  march<Sweep> plan{grids,
                    is_packed<Tile>(grids.in),
                    is_packed<Tile>(grids.out),
                    static_cast<unsigned>(tiles_along(grids.width, Tile::width, Tile::step_x)),
                    static_cast<unsigned>(tiles_along(grids.height, Tile::height, Tile::step_y)),
                    0,
                    steps};
  plan.stretch = best_stretch(plan.depth, std::int64_t{plan.tiles_across} * plan.tiles_down,
                              blocks_at_once<Tile>(limits), 2 * Tile::lag + 2);
  // A single step loses little by starting afresh, and neighbours that drift apart no longer share their halos.
  if (Tile::levels == 1) plan.stretch = divide_up(plan.stretch, divide_up(plan.stretch, 32 * Tile::radius));
  return plan;
}

template <class Tile, class Sweep>
launch_shape shape_of(const march<Sweep>& plan) {
  return {divide_up(plan.depth, plan.stretch) * plan.tiles_across * plan.tiles_down, Tile::threads,
          shared_bytes_of<Tile>(plan)};
}

template <class Tile>
void launch_march(const call& run, const problem& pass) {
  const auto plan = march_of<Tile>(run.limits(), Tile::sweep::of(pass), static_cast<int>(pass.steps));
  launch(run, march_tiles<Tile>, shape_of<Tile>(plan), plan);
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
