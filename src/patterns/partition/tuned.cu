// The shipped partition. passes.cuh plans it; count.cuh, buckets.cuh and runs.cuh hold its kernels.
#include "patterns/partition/passes.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {
namespace {

void solve(call& run, const problem& job) {
  with_width(size_of(job.keys.type), [&]<class Key>(Key) {
    if constexpr (sizeof(Key) >= 4) {
      if (job.value_bytes == 0) return pass_launcher<Key, no_value, partition_policy>(run, job).launch_all();
      if (job.value_bytes == 4) return pass_launcher<Key, std::uint32_t, partition_policy>(run, job).launch_all();
      if (job.value_bytes == 8) return pass_launcher<Key, std::uint64_t, partition_policy>(run, job).launch_all();
    }
    pass_launcher<Key, void, partition_policy>(run, job).launch_all();
  });
}

}  // namespace

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Lasting blocks gather keys in shared-memory buckets and write only whole, aligned sectors.",
    .improves_on = "block_reservation",
    .run = solve};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
