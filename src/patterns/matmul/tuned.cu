// The shipped product. Its kernels are in tuned/.
#include "patterns/matmul/tuned/launches.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Tensor cores for every type, a tile size for each shape, and slices of k where tiles are few.",
    .improves_on = "mma",  // Only Hopper has wgmma between them.
    .run = solve_tuned<matmul_policy>};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
