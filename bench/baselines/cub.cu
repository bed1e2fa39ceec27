// CUB, called as its documentation advises. Only the types that a case asks for are compiled: each costs seconds.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>

#include <string>

#include "bench/baselines/cuda_fault.cuh"
#include "bench/baselines/interface.hpp"

namespace lanewise::bench {
namespace {

using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class In, class Out = In, class Request>
bool has_types(const Request& job) {
  return job.in_type == dtype_of<In> && job.out_type == dtype_of<Out>;
}

template <class In, class Out = In>
const char* sum(baseline_setting& run, const reduce_request& job) {
  return fault_of(cub::DeviceReduce::Sum(run.scratch, run.scratch_bytes, static_cast<const In*>(job.in),
                                         static_cast<Out*>(job.out), job.size, run.stream));
}

const char* argmax(baseline_setting& run, const reduce_request& job) {
#if CUB_VERSION >= 200800
  // CUB also writes the greatest value. That goes before its own scratch, which stays aligned.
  constexpr std::size_t reserved = 256;
  auto* start = static_cast<char*>(run.scratch);
  std::size_t bytes = start == nullptr ? 0 : run.scratch_bytes - reserved;
  const cudaError_t status = cub::DeviceReduce::ArgMax(
      start == nullptr ? nullptr : start + reserved, bytes, static_cast<const float*>(job.in),
      static_cast<float*>(run.scratch), static_cast<std::int64_t*>(job.out), job.size, run.stream);
  run.scratch_bytes = bytes + reserved;
  return fault_of(status);
#else
  static_cast<void>(run), static_cast<void>(job);
  return "argmax needs CUB 2.8 or later";
#endif
}

template <class T>
const char* inclusive_sum(baseline_setting& run, const scan_request& job) {
  return fault_of(cub::DeviceScan::InclusiveSum(run.scratch, run.scratch_bytes, static_cast<const T*>(job.in),
                                                static_cast<T*>(job.out), job.size, run.stream));
}

template <class T, class Level = T>
const char* count_even(baseline_setting& run, const histogram_request& job) {
  return fault_of(cub::DeviceHistogram::HistogramEven(run.scratch, run.scratch_bytes, static_cast<const T*>(job.values),
                                                      job.counts, job.bins + 1, Level{0}, static_cast<Level>(job.high),
                                                      job.size, run.stream));
}

}  // namespace

const char* lanewise_baseline_version() {
  static const std::string version = "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." +
                                     std::to_string(CUB_MINOR_VERSION) + "." + std::to_string(CUB_SUBMINOR_VERSION);
  return version.c_str();
}

const char* lanewise_baseline_reduce(baseline_setting* run, const reduce_request* job) {
  if (job->offsets != nullptr) {
    if (job->operation != op::sum || !has_types<float>(*job)) return types_not_built;
    return fault_of(cub::DeviceSegmentedReduce::Sum(run->scratch, run->scratch_bytes,
                                                    static_cast<const float*>(job->in), static_cast<float*>(job->out),
                                                    job->segments, job->offsets, job->offsets + 1, run->stream));
  }
  if (job->operation == op::argmax && job->in_type == dtype::f32) return argmax(*run, *job);
  if (job->operation == op::max && job->in_type == dtype::f32) {
    return fault_of(cub::DeviceReduce::Max(run->scratch, run->scratch_bytes, static_cast<const float*>(job->in),
                                           static_cast<float*>(job->out), job->size, run->stream));
  }
  if (job->operation != op::sum) return types_not_built;
  if (has_types<float>(*job)) return sum<float>(*run, *job);
  if (has_types<double>(*job)) return sum<double>(*run, *job);
  if (has_types<uint64_t>(*job)) return sum<uint64_t>(*run, *job);
  if (has_types<uint8_t, uint64_t>(*job)) return sum<uint8_t, uint64_t>(*run, *job);
  return types_not_built;
}

const char* lanewise_baseline_scan(baseline_setting* run, const scan_request* job) {
  if (job->exclusive) {
    if (!has_types<uint32_t, uint64_t>(*job)) return types_not_built;
    // The first value's type is what makes CUB add in 64 bits.
    return fault_of(cub::DeviceScan::ExclusiveScan(
        run->scratch, run->scratch_bytes, static_cast<const uint32_t*>(job->in), static_cast<uint64_t*>(job->out),
        ::cuda::std::plus<>{}, uint64_t{0}, job->size, run->stream));
  }
  if (has_types<uint8_t>(*job)) return inclusive_sum<uint8_t>(*run, *job);
  if (has_types<uint32_t>(*job)) return inclusive_sum<uint32_t>(*run, *job);
  if (has_types<uint64_t>(*job)) return inclusive_sum<uint64_t>(*run, *job);
  if (has_types<float>(*job)) return inclusive_sum<float>(*run, *job);
  if (has_types<double>(*job)) return inclusive_sum<double>(*run, *job);
  return types_not_built;
}

const char* lanewise_baseline_histogram(baseline_setting* run, const histogram_request* job) {
  if (job->edges != nullptr) {
    if (job->type != dtype::f32) return types_not_built;
    return fault_of(cub::DeviceHistogram::HistogramRange(
        run->scratch, run->scratch_bytes, static_cast<const float*>(job->values), job->counts, job->bins + 1,
        static_cast<const float*>(job->edges), job->size, run->stream));
  }
  if (job->type == dtype::u8) return count_even<uint8_t, int>(*run, *job);
  if (job->type == dtype::u16) return count_even<uint16_t, int>(*run, *job);
  if (job->type == dtype::f32) return count_even<float>(*run, *job);
  if (job->type == dtype::f64) return count_even<double>(*run, *job);
  return types_not_built;
}

}  // namespace lanewise::bench
