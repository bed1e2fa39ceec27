// CUB's sorts, in a file of their own so that they compile beside the rest. They keep their input, as ours does.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "bench/baselines/cuda_fault.cuh"
#include "bench/baselines/interface.hpp"

namespace lanewise::bench {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class Key>
const char* sort_keys(baseline_setting& run, const sort_request& job) {
  return fault_of(cub::DeviceRadixSort::SortKeys(run.scratch, run.scratch_bytes, static_cast<const Key*>(job.keys),
                                                 static_cast<Key*>(job.keys_out), job.size, 0, job.bits, run.stream));
}

const char* sort_pairs(baseline_setting& run, const sort_request& job) {
  return fault_of(cub::DeviceRadixSort::SortPairs(
      run.scratch, run.scratch_bytes, static_cast<const uint32_t*>(job.keys), static_cast<uint32_t*>(job.keys_out),
      job.values, job.values_out, job.size, 0, job.bits, run.stream));
}

const char* sort_segments(baseline_setting& run, const sort_request& job) {
  return fault_of(cub::DeviceSegmentedSort::SortKeys(
      run.scratch, run.scratch_bytes, static_cast<const uint32_t*>(job.keys), static_cast<uint32_t*>(job.keys_out),
      job.size, job.segments, job.offsets, job.offsets + 1, run.stream));
}

}  // namespace

const char* lanewise_baseline_sort(baseline_setting* run, const sort_request* job) {
  if (job->values != nullptr || job->offsets != nullptr) {
    if (job->key_type != dtype::u32) return types_not_built;
    if (job->offsets == nullptr) return sort_pairs(*run, *job);
    return job->values == nullptr ? sort_segments(*run, *job) : types_not_built;
  }
  if (job->key_type == dtype::u8) return sort_keys<uint8_t>(*run, *job);
  if (job->key_type == dtype::u16) return sort_keys<uint16_t>(*run, *job);
  if (job->key_type == dtype::u32) return sort_keys<uint32_t>(*run, *job);
  if (job->key_type == dtype::u64) return sort_keys<uint64_t>(*run, *job);
  return types_not_built;
}

}  // namespace lanewise::bench
