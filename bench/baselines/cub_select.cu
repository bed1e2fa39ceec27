// CUB's select, unique and run-length encoding, for the types that a case asks for.
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "bench/baselines/cuda_fault.cuh"
#include "bench/baselines/select_request.hpp"

namespace lanewise::bench {
namespace {

using std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
struct below {
  T limit;

  __device__ bool operator()(T item) const { return item < limit; }
};

template <class T>
const char* select_below(baseline_setting& run, const select_request& job) {
  return fault_of(cub::DeviceSelect::If(run.scratch, run.scratch_bytes, static_cast<const T*>(job.in),
                                        static_cast<T*>(job.out), job.count, job.size,
                                        below<T>{static_cast<T>(job.limit)}, run.stream));
}

}  // namespace

const char* lanewise_baseline_select(baseline_setting* run, const select_request* job) {
  using form = select_request::form;
  if (job->keeps == form::below && job->type == dtype::u8) return select_below<uint8_t>(*run, *job);
  if (job->keeps == form::below && job->type == dtype::u64) return select_below<uint64_t>(*run, *job);
  if (job->type != dtype::u32) return types_not_built;
  if (job->keeps == form::below) return select_below<uint32_t>(*run, *job);

  const auto* in = static_cast<const uint32_t*>(job->in);
  auto* out = static_cast<uint32_t*>(job->out);
  if (job->keeps == form::flagged) {
    return fault_of(cub::DeviceSelect::Flagged(run->scratch, run->scratch_bytes, in, job->flags, out, job->count,
                                               job->size, run->stream));
  }
  if (job->keeps == form::unique) {
    return fault_of(
        cub::DeviceSelect::Unique(run->scratch, run->scratch_bytes, in, out, job->count, job->size, run->stream));
  }
  return fault_of(cub::DeviceRunLengthEncode::Encode(run->scratch, run->scratch_bytes, in, out, job->lengths,
                                                     job->count, job->size, run->stream));
}

}  // namespace lanewise::bench
