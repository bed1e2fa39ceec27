// The shipped kernels, held to one step in each pass over the grid. They are in tuned/bricks.cuh and tuned/march.cuh.
#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/tuned/policy.cuh"
#include "patterns/stencil/tuned/single.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

void single_step(const call& run, const problem& pass) { step_once<stencil_policy>(run, pass); }

extern const variant<problem> single_steps{
    .name = "single_steps",
    .idea = "A thread makes many cells, 16 bytes at a time, and asks for much of its input at once.",
    .improves_on = "register_tiled",
    .run = [](call& run, const problem& job) {
      for_each_pass(run, job, job.steps, [&](const problem& pass) { single_step(run, pass); });
    }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
