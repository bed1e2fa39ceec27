// The shipped kernel, held to one step in each pass over the grid. It is in tuned/kernel.cuh.
#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/tuned/policy.cuh"
#include "patterns/stencil/tuned/single.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

void single_step(const call& run, const problem& pass) { step_once<stencil_policy>(run, pass); }

extern const variant<problem> single_steps{
    .name = "single_steps",
    .idea = "A thread makes several cells, 16 bytes at a time, while the next planes are on their way.",
    .improves_on = "register_tiled",
    .run = [](call& run, const problem& job) {
      for_each_pass(run, job, job.steps, [&](const problem& pass) { single_step(run, pass); });
    }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
