// What the teaching rungs of reduce share: from a problem to typed arrays, and the memory that they work in.
#pragma once

#include <type_traits>

#include "patterns/reduce/problem.hpp"
#include "patterns/teaching_sums.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {

inline std::int64_t size_in(const problem& job) { return job.layout.in.length; }

/// Calls `function(in, out)` with the arrays of a sum.
template <class Function>
void with_arrays(call& run, const problem& job, Function&& function) {
  with_rung_types(job.in_type, job.out_type, [&]<class In, class Sum>(In, Sum) {
    function(static_cast<const In*>(dense_input(run, job)), static_cast<Sum*>(job.out));
  });
}

inline requirement is_sum(const problem& job) {
  return {job.operation == op::sum, "it takes sums; 'coarsened' also takes min and max"};
}

/// Why a rung declines: what all of them ask for, then its own requirements.
template <class... Own>
const char* unmet(const problem& job, const Own&... own) {
  return first_unmet({options_in_range(job.rung),
                      {job.layout.in.count == 1, "it takes a whole array, with no axis"},
                      {!job.segments.given(), "it takes a whole array, with no segments"},
                      has_rung_types(job.in_type, job.out_type),
                      own...});
}

// For the rungs that are one block, with a thread for each two items.

inline int threads_for_pairs(const problem& job) {
  return block_size_or(job.rung, power_of_two_above<int>(smaller<std::int64_t>(divide_up(size_in(job), 2), 1024)));
}

inline const char* one_block_declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, is_sum(job), block_size_is_power_of_two(job.rung),
               requirement{size_in(job) <= std::int64_t{2} * threads_for_pairs(job),
                           "it is one block, so it takes two items for each thread, and at most 2,048"});
}

template <class In, class Sum>
__global__ void copy_and_pad(const In* in, int size, Sum* items) {
  for (int i = threadIdx.x; i < 2 * static_cast<int>(blockDim.x); i += blockDim.x) {
    items[i] = i < size ? Sum{} + in[i] : Sum{};  // As in NumPy, a sum of -0.0 is 0.0.
  }
}

/// The input in scratch, with zeros up to two items for each thread: for a rung that overwrites its items.
template <class Sum, class In>
Sum* padded_copy(call& run, const In* in, std::int64_t size, int threads) {
  Sum* items = run.scratch<Sum>(2 * threads);
  launch(run, copy_and_pad<In, Sum>, {1, threads}, in, static_cast<int>(size), items);
  return items;
}

// For the rungs whose blocks add to one total.

/// An f32 atomicAdd flushes subnormals to zero, and an f32 total stops growing at 2^24 times its terms.
template <class Sum>
using total_for = std::conditional_t<std::is_same_v<Sum, float>, double, Sum>;

template <class Sum>
__global__ void store_total(const total_for<Sum>* total, Sum* out) {
  *out = static_cast<Sum>(*total);
}

/// Calls `add_to(total)` with a total of zero in device memory, then stores it in `out`, which may be pinned memory.
template <class Sum, class Function>
void through_total(call& run, Sum* out, Function&& add_to) {
  auto* total = cleared_scratch<total_for<Sum>>(run, 1);
  add_to(total);
  launch(run, store_total<Sum>, {1, 1}, total, out);
}

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
