// From a problem to the shipped kernels, which are in include/lanewise/detail/merge_tiles.cuh.
#pragma once

#include <lanewise/detail/merge_tiles.cuh>

#include "patterns/merge/problem.hpp"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {

/// `unsorted` starts as zero.
template <class Key, class Less>
__global__ void count_unsorted(const Key* keys, std::int64_t size, Less less, unsigned long long* unsorted) {
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  std::int64_t most = 0;
#pragma unroll 4
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x + 1; i < size; i += stride) {
    if (less(keys[i], keys[i - 1])) most = larger(most, size - i);
  }
  if (most > 0) atomicMax(unsorted, static_cast<unsigned long long>(most));
}

template <class Policy>
void solve_tuned(call& run, const problem& job) {
  with_less(job.order, [&]<class Less>(const Less& less) {
    using key = typename Less::key;
    const auto* a = static_cast<const key*>(job.a.keys);
    const auto* b = static_cast<const key*>(job.b.keys);
    auto* out = static_cast<key*>(job.out.keys);
    if (job.unsorted != nullptr) {
      constexpr int threads = 256;
      const std::int64_t blocks = smaller<std::int64_t>(divide_up(job.a_size, threads), 8 * run.limits().processors);
      run.zero(job.unsorted, sizeof(*job.unsorted));
      launch(run, count_unsorted<key, Less>, {blocks, threads}, a, job.a_size, less,
             reinterpret_cast<unsigned long long*>(job.unsorted));
    } else if (job.value_bytes == 0) {
      launch_merge<Policy, no_value>(run, a, job.a_size, b, job.b_size, out, {}, less);
    } else {
      launch_merge<Policy, any_value>(run, a, job.a_size, b, job.b_size, out,
                                      {job.a.values, job.b.values, job.out.values, job.value_bytes}, less);
    }
  });
}

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
