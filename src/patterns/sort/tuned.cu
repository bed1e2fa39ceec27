// The shipped sort. launches.cuh plans it; survey.cuh, passes.cuh and chunks.cuh hold its three kernels.
#include "patterns/sort/launches.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Passes over only the top digits leave buckets that one more pass finishes on chip.",
    .improves_on = "onesweep",
    .run = launch_sort<sort_policy>};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
