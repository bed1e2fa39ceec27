// A pass of one step.
#pragma once

#include "patterns/stencil/tuned/flat.cuh"
#include "patterns/stencil/tuned/plan.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

template <class Policy>
void step_once(const call& run, const problem& pass) {
  with_sweep(pass, [&]<class Sweep>(const Sweep& grids) {
    using tile = tile_of<Sweep, Policy::single(Sweep::dimensions, Sweep::radius, sizeof(typename Sweep::item))>;
    const auto plan = march_of<tile>(run.limits(), grids, 1);
    const double covered = 1.0 * plan.tiles_across * tile::width * plan.tiles_down * tile::height;
    if (covered > Policy::most_cover * static_cast<double>(grids.height * grids.width)) {
      launch(run, step_flat<Sweep>, flat_shape(grids), grids);
    } else {
      launch(run, march_tiles<tile>, shape_of<tile>(plan), plan);
    }
  });
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
