// The shipped transpose. Its kernels are in launches.cuh and tile.cuh.
#include "patterns/transpose/launches.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Aligned 16-byte loads and stores for any item and pitch, through tiles that are shaped to the matrix.",
    .improves_on = "padded",
    .run = solve_tuned<transpose_policy>};

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
