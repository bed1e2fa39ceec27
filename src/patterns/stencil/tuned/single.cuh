// A pass of one step.
#pragma once

#include "patterns/stencil/tuned/bricks.cuh"
#include "patterns/stencil/tuned/plan.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// How many times the tiles cover a slice.
template <class Tile>
double cover_of(const typename Tile::sweep& grids) {
  return static_cast<double>(round_up(grids.width, Tile::width) * round_up(grids.height, Tile::height)) /
         static_cast<double>(grids.width * grids.height);
}

template <class Policy, class Sweep>
void choose_single_step(const call& run, const problem& pass, const Sweep& grids) {
  const std::int64_t band_bytes = Policy::band_bytes(run.limits());
  if (launch_bricks<Policy::packed_brick>(run, grids, band_bytes)) return;

  using tile = typename chosen_tile<Sweep, Policy::single>::shape;
  const double cover = cover_of<tile>(grids);
  const bool wasteful = cover >= Policy::too_much_cover(star_of<Sweep>);
  if (wasteful && launch_bricks<Policy::narrow_brick>(run, grids, band_bytes)) return;

  if constexpr (chosen_tile<Sweep, Policy::large_single>::exists) {
    using large = typename chosen_tile<Sweep, Policy::large_single>::shape;
    const bool fits = large::shared_bytes(false) <= run.limits().shared_bytes_per_block;
    if (fits && cover_of<large>(grids) < 1.1 * cover) return launch_march<large>(run, pass);
  }
  launch_march<tile>(run, pass);
}

template <class Policy>
void step_once(const call& run, const problem& pass) {
  with_sweep(pass, [&](const auto& grids) { choose_single_step<Policy>(run, pass, grids); });
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
