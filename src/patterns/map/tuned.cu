// The shipped map for the built-in types. Its kernels are templates that users instantiate too: see
// lanewise/detail/map_kernels.cuh.
#include "patterns/map/launches.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Short-lived blocks store aligned packs, and shift each input into line with them.",
    .improves_on = "grid_stride",
    .run = launch_arithmetic<map_policy>};

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
