// From a problem to the shipped kernels, which are in include/lanewise/detail/merge_sort_tiles.cuh.
#pragma once

#include <lanewise/detail/merge_sort_tiles.cuh>

#include "patterns/merge_sort/problem.hpp"

namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND {

/// Inverts the bits that set the order twice in a whole sort, where doing so in each comparison takes 30% longer.
template <class Word>
struct flip_keys {
  Word flip = 0;

  template <int Count>
  __device__ void operator()(Word (&keys)[Count]) const {
    if (flip == 0) return;
#pragma unroll
    for (Word& key : keys) key ^= flip;
  }
};

template <class Policy>
void solve_tuned(call& run, const problem& job) {
  merge::with_less(job.order, [&]<class Less>(const Less& order) {
    using key = typename Less::key;
    const auto* in = static_cast<const key*>(job.in.keys);
    auto* out = static_cast<key*>(job.out.keys);
    const typename Less::plain less;
    const flip_keys<key> recode{order.flip};
    if (job.value_bytes == 0) return launch_merge_sort<Policy, no_value>(run, in, out, job.size, {}, less, recode);
    launch_merge_sort<Policy, any_value>(run, in, out, job.size,
                                         {job.in.values, nullptr, job.out.values, job.value_bytes}, less, recode);
  });
}

}  // namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND
