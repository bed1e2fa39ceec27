// The shipped search. One kernel runs all levels, and chooses for each how to run it: see tuned/plan.cuh.
#include "patterns/bfs/tuned/kernel.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "All levels in one kernel: small frontiers stay in shared memory, and large ones are pulled.",
    .improves_on = "direction_optimized",
    .run = search_in_one_kernel<search_policy>};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
