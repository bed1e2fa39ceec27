// Whether steps are worth fusing, and on which tile.
#pragma once

#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/tuned/plan.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

using pass_launcher = void(const call&, const problem& pass);

/// One way to make all the steps. Time is counted in the cells of a single step that takes as long.
struct schedule {
  std::int64_t passes;
  double time;
  pass_launcher* launch_pass;
};

template <class Tile>
void launch_fused(const call& run, const problem& pass) {
  const auto plan = march_of<Tile>(run.limits(), Tile::sweep::of(pass), static_cast<int>(pass.steps));
  launch(run, march_tiles<Tile>, shape_of<Tile>(plan), plan);
}

/// A tile's turn takes about as long as a single step on as many cells, however many steps it makes. So what counts
/// is how many cells the GPU goes through, with the margins, the turns that fill the levels, and the idle room.
template <class Policy, class Sweep, tile_choice Choice>
void consider(schedule& best, const device_limits& limits, const problem& job, double launch_time) {
  if constexpr (Choice.levels > 1) {
    using tile = tile_of<Sweep, Choice>;
    if (tile::shared_bytes(false) > limits.shared_bytes_per_block) return;
    const auto plan = march_of<tile>(limits, Sweep::of(job), tile::levels);
    const std::int64_t at_once = blocks_at_once<tile>(limits);
    const std::int64_t turns = divide_up(shape_of<tile>(plan).blocks, at_once) * (plan.stretch + 2 * tile::lag);
    const std::int64_t passes = passes_for(job, tile::levels);
    const double time =
        static_cast<double>(passes) * (launch_time + Policy::turn_cost * turns * at_once * tile::width * tile::height);
    if (time < best.time) best = {passes, time, launch_fused<tile>};
  }
}

template <class Policy>
void fuse_steps(call& run, const problem& job, pass_launcher* single_step) {
  const device_limits& limits = run.limits();
  const double launch_time = 1.0 * Policy::launch_bytes * limits.processors / size_of(job.type);
  const auto size = static_cast<double>(job.depth * job.height * job.width);
  schedule best{job.steps, static_cast<double>(job.steps) * (launch_time + size), single_step};
  if (job.steps > 1 && (job.type == dtype::f32 || limits.features.fast_f64 || !Policy::needs_fast_f64)) {
    with_sweep(job, [&]<class Sweep>(const Sweep&) {
      constexpr int item_bytes = sizeof(typename Sweep::item);
      consider<Policy, Sweep, Policy::fused(Sweep::dimensions, Sweep::radius, item_bytes)>(best, limits, job,
                                                                                           launch_time);
      consider<Policy, Sweep, Policy::small_fused(Sweep::dimensions, Sweep::radius, item_bytes)>(best, limits, job,
                                                                                                 launch_time);
    });
  }
  for_each_pass(run, job, best.passes,
                [&](const problem& pass) { (pass.steps == 1 ? single_step : best.launch_pass)(run, pass); });
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
