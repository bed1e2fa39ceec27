// oneTBB, on as many threads as the context has.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_scan.h>
#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

#include <functional>
#include <string>

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {
namespace {

constexpr int grain = 1 << 14;

tbb::task_arena& arena_for(const baseline_setting& run) {
  static tbb::task_arena arena;
  if (!arena.is_active() || arena.max_concurrency() != run.threads) {
    arena.terminate();
    arena.initialize(run.threads);
  }
  return arena;
}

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
  arena_for(run).execute([&] {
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

template <class Body>
void for_each_index(int size, const Body& body) {
  tbb::parallel_for(tbb::blocked_range<int>(0, size, grain), [&](const tbb::blocked_range<int>& range) {
    for (int index = range.begin(), end = range.end(); index < end; ++index) body(index);
  });
}

/// parallel_sort works in place, so every call starts with a copy of the keys.
template <class Key>
const char* sort_keys(const baseline_setting& run, const sort_request& job) {
  if (run.scratch == nullptr) return nullptr;
  const auto* in = static_cast<const Key*>(job.keys);
  auto* out = static_cast<Key*>(job.keys_out);
  arena_for(run).execute([&] {
    for_each_index(job.size, [=](int index) { out[index] = in[index]; });
    if (job.offsets == nullptr) return tbb::parallel_sort(out, out + job.size);
    tbb::parallel_for(0, job.segments, [&](int segment) {
      tbb::parallel_sort(out + job.offsets[segment], out + job.offsets[segment + 1]);
    });
  });
  return nullptr;
}

/// parallel_sort is not stable, so it gets words that have each key above its position.
const char* sort_pairs(baseline_setting& run, const sort_request& job) {
  run.scratch_bytes = job.size * sizeof(std::uint64_t);
  if (run.scratch == nullptr) return nullptr;
  const auto* in = static_cast<const std::uint32_t*>(job.keys);
  auto* out = static_cast<std::uint32_t*>(job.keys_out);
  auto* words = static_cast<std::uint64_t*>(run.scratch);
  arena_for(run).execute([&] {
    for_each_index(job.size, [=](int index) { words[index] = std::uint64_t{in[index]} << 32 | index; });
    tbb::parallel_sort(words, words + job.size);
    for_each_index(job.size, [&](int index) {
      out[index] = static_cast<std::uint32_t>(words[index] >> 32);
      job.values_out[index] = job.values[static_cast<std::uint32_t>(words[index])];
    });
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

const char* lanewise_baseline_sort(baseline_setting* run, const sort_request* job) {
  if (job->values != nullptr) {
    return job->key_type == dtype::u32 && job->offsets == nullptr ? sort_pairs(*run, *job) : types_not_built;
  }
  if (job->key_type == dtype::u32) return sort_keys<std::uint32_t>(*run, *job);
  if (job->key_type == dtype::u64) return sort_keys<std::uint64_t>(*run, *job);
  return types_not_built;
}

}  // namespace lanewise::bench
