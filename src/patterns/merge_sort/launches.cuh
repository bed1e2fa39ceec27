// From a problem to the shipped kernels, which are in include/lanewise/detail/merge_sort_tiles.cuh.
#pragma once

#include <lanewise/detail/merge_sort_tiles.cuh>

#include "patterns/merge_sort/problem.hpp"

namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND {

template <class Policy>
void solve_tuned(call& run, const problem& job) {
  merge::with_less(job.order, [&]<class Less>(const Less& less) {
    using key = typename Less::key;
    const auto* in = static_cast<const key*>(job.in.keys);
    auto* out = static_cast<key*>(job.out.keys);
    if (job.value_bytes == 0) return launch_merge_sort<Policy, no_value>(run, in, out, job.size, {}, less);
    launch_merge_sort<Policy, any_value>(run, in, out, job.size,
                                         {job.in.values, nullptr, job.out.values, job.value_bytes}, less);
  });
}

}  // namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND
