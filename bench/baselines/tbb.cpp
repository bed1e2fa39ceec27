// oneTBB, on as many threads as the context has.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include <functional>
#include <string>

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {
namespace {

/// The two passes have a loop each, so that the first can be vectorised.
template <class In, class Out>
Out scan_range(const In* in, Out* out, const tbb::blocked_range<std::int64_t>& range, Out sum, bool final_pass,
               bool exclusive) {
  const std::int64_t end = range.end();
  if (!final_pass) {
#pragma omp simd reduction(+ : sum)
    for (std::int64_t index = range.begin(); index < end; ++index) sum += in[index];
  } else if (exclusive) {
#pragma GCC unroll 4
    for (std::int64_t index = range.begin(); index < end; ++index) {
      out[index] = sum;
      sum += in[index];
    }
  } else {
#pragma GCC unroll 4
    for (std::int64_t index = range.begin(); index < end; ++index) out[index] = sum += in[index];
  }
  return sum;
}

template <class In, class Out = In>
const char* scan(const baseline_setting& run, const scan_request& job) {
  if (run.scratch == nullptr) return nullptr;
  constexpr int grain = 1 << 14;
  static tbb::task_arena arena;
  if (!arena.is_active() || arena.max_concurrency() != run.threads) {
    arena.terminate();
    arena.initialize(run.threads);
  }
  arena.execute([&] {
    tbb::parallel_scan(
        tbb::blocked_range<std::int64_t>(0, job.size, grain), Out{},
        [&](const tbb::blocked_range<std::int64_t>& range, Out sum, bool final_pass) {
          return scan_range(static_cast<const In*>(job.in), static_cast<Out*>(job.out), range, sum, final_pass,
                            job.exclusive);
        },
        std::plus<Out>{});
  });
  return nullptr;
}

}  // namespace

const char* lanewise_baseline_version() {
  static const std::string version = std::string("oneTBB ") + TBB_runtime_version();
  return version.c_str();
}

const char* lanewise_baseline_scan(baseline_setting* run, const scan_request* job) {
  if (job->in_type == dtype::u32 && job->out_type == dtype::u64) return scan<std::uint32_t, std::uint64_t>(*run, *job);
  if (job->in_type != job->out_type) return types_not_built;
  if (job->in_type == dtype::u8) return scan<std::uint8_t>(*run, *job);
  if (job->in_type == dtype::u32) return scan<std::uint32_t>(*run, *job);
  if (job->in_type == dtype::u64) return scan<std::uint64_t>(*run, *job);
  if (job->in_type == dtype::f32) return scan<float>(*run, *job);
  if (job->in_type == dtype::f64) return scan<double>(*run, *job);
  return types_not_built;
}

}  // namespace lanewise::bench
