// The shipped stencil: several steps in a pass wherever that is faster, and single steps elsewhere.
#include "patterns/stencil/tuned/fusing.cuh"
#include "patterns/stencil/tuned/policy.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

pass_launcher single_step;  // In single_steps.cu, so that its kernels are compiled once.

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Planes pass through several steps in registers before they go back to memory.",
    .improves_on = "single_steps",
    .run = [](call& run, const problem& job) { fuse_steps<stencil_policy>(run, job, single_step); }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
