// CUB's merge and its merge sort, with a plain comparator. Both keep their input, as ours do.
#include <cub/device/device_merge_sort.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 200700
#include <cub/device/device_merge.cuh>
#endif

#include "bench/baselines/cuda_fault.cuh"
#include "bench/baselines/interface.hpp"

namespace lanewise::bench {
namespace {

struct less {
  template <class Key>
  __device__ bool operator()(const Key& a, const Key& b) const {
    return a < b;
  }
};

/// Calls `alone(keys, keys_out)` or, for u32 keys with values, `paired(keys, keys_out)`.
template <class Alone, class Paired>
const char* with_keys(const sort_request& job, const Alone& alone, const Paired& paired) {
  const auto call = [&]<class Key>(Key, const auto& function) {
    return fault_of(function(static_cast<const Key*>(job.keys), static_cast<Key*>(job.keys_out)));
  };
  if (job.values != nullptr) return job.key_type == dtype::u32 ? call(std::uint32_t{}, paired) : types_not_built;
  if (job.key_type == dtype::u8) return call(std::uint8_t{}, alone);
  if (job.key_type == dtype::u32) return call(std::uint32_t{}, alone);
  if (job.key_type == dtype::u64) return call(std::uint64_t{}, alone);
  return types_not_built;
}

}  // namespace

const char* lanewise_baseline_merge([[maybe_unused]] baseline_setting* run, [[maybe_unused]] const merge_request* job) {
#if CUB_VERSION >= 200700
  const sort_request& whole = job->whole;
  const int cut = job->first_size;
  const auto alone = [&](const auto* keys, auto* out) {
    return cub::DeviceMerge::MergeKeys(run->scratch, run->scratch_bytes, keys, cut, keys + cut, whole.size - cut, out,
                                       less{}, run->stream);
  };
  const auto paired = [&](const auto* keys, auto* out) {
    return cub::DeviceMerge::MergePairs(run->scratch, run->scratch_bytes, keys, whole.values, cut, keys + cut,
                                        whole.values + cut, whole.size - cut, out, whole.values_out, less{},
                                        run->stream);
  };
  return with_keys(whole, alone, paired);
#else
  return "merge needs CUB 2.7 or later";
#endif
}

// These forms promise no stability, but their results are checked for it.
const char* lanewise_baseline_merge_sort(baseline_setting* run, const merge_sort_request* job) {
  const sort_request& whole = job->whole;
  const auto alone = [&](const auto* keys, auto* out) {
    return cub::DeviceMergeSort::SortKeysCopy(run->scratch, run->scratch_bytes, keys, out, whole.size, less{},
                                              run->stream);
  };
  const auto paired = [&](const auto* keys, auto* out) {
    return cub::DeviceMergeSort::SortPairsCopy(run->scratch, run->scratch_bytes, keys, whole.values, out,
                                               whole.values_out, whole.size, less{}, run->stream);
  };
  return with_keys(whole, alone, paired);
}

}  // namespace lanewise::bench
