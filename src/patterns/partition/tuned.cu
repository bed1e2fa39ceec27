// The shipped partition. passes.cuh plans it; count.cuh, buckets.cuh and runs.cuh hold its kernels.
#include "patterns/partition/passes.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Lasting blocks gather keys in shared-memory buckets and write only whole, aligned sectors.",
    .improves_on = "block_reservation",
    .run = launch_passes<partition_policy>};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
