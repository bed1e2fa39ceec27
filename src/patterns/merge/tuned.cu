// The shipped merge. Its kernels are those of <lanewise/gpu/merge.cuh>.
#include "patterns/merge/launches.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Merge path: find both ends of each tile, load exactly that, and merge into registers.",
    .improves_on = "circular_buffer",
    .run = solve_tuned<merge_policy>};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
