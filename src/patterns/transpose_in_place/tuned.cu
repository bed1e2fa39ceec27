// The shipped transpose in place. Its kernels are in launches.cuh and runs.cuh.
#include "patterns/transpose_in_place/launches.cuh"

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Mirror tiles move in 16-byte packs; a rectangle is transposed in bands, whose columns are then permuted.",
    .improves_on = "swapped_tiles",
    .run = solve_tuned<in_place_policy>};

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
