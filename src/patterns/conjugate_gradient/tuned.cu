// The shipped conjugate gradient. Its kernels are in tuned.cuh.
#include "patterns/conjugate_gradient/tuned.cuh"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Updates and dot products are fused, the scalars stay on the device, and the host seldom looks.",
    .improves_on = "kernel_per_step",
    .run = solve_in_batches<iteration_policy>};

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
