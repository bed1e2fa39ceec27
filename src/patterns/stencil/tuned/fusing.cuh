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

/// The host launches the next pass meanwhile, so the slower of the two counts, but for a gap between kernels.
template <class Policy>
double time_of(const device_limits& limits, const problem& job, std::int64_t passes, double cells_each) {
  const double launch_time = 1.0 * Policy::launch_bytes * limits.processors / size_of(job.type);
  return static_cast<double>(passes) * larger(launch_time, cells_each + launch_time / 3);
}

/// A tile's turn takes about as long as a single step on as many cells. So what counts is how many cells the busiest
/// multiprocessor goes through, with the margins and the turns that fill the levels.
template <class Policy, class Sweep, tile_choice (*Choose)(star)>
void consider(schedule& best, const device_limits& limits, const problem& job) {
  if constexpr (chosen_tile<Sweep, Choose>::exists) {
    using tile = typename chosen_tile<Sweep, Choose>::shape;
    if (tile::shared_bytes(false) > limits.shared_bytes_per_block) return;
    const auto plan = march_of<tile>(limits, Sweep::of(job), tile::levels);
    // With under half of its blocks, a multiprocessor waits as much more as it works less.
    const auto blocks =
        larger<std::int64_t>(divide_up(shape_of<tile>(plan).blocks, limits.processors), tile::resident / 2);
    const auto turns = static_cast<double>(blocks * limits.processors * (plan.stretch + 2 * tile::lag));
    const std::int64_t passes = passes_for(job, tile::levels);
    const double time = time_of<Policy>(limits, job, passes, Policy::turn_cost * turns * tile::width * tile::height);
    if (time < best.time) best = {passes, time, launch_march<tile>};
  }
}

template <class Policy>
void fuse_steps(call& run, const problem& job, pass_launcher* single_step) {
  const device_limits& limits = run.limits();
  const auto size = static_cast<double>(job.depth * job.height * job.width);
  const bool cached = 4 * size * size_of(job.type) <= static_cast<double>(limits.cache_bytes);  // Both, in half of it.
  schedule best{job.steps, time_of<Policy>(limits, job, job.steps, cached ? Policy::cached_cost * size : size),
                single_step};
  if (job.steps > 1 && (job.type == dtype::f32 || limits.features.fast_f64 || !Policy::needs_fast_f64)) {
    with_sweep(job, [&]<class Sweep>(const Sweep&) {
      consider<Policy, Sweep, Policy::fused>(best, limits, job);
      consider<Policy, Sweep, Policy::small_fused>(best, limits, job);
    });
  }
  for_each_pass(run, job, best.passes,
                [&](const problem& pass) { (pass.steps == 1 ? single_step : best.launch_pass)(run, pass); });
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
