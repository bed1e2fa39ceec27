// What the teaching rungs of scan share: from a problem to typed arrays.
#pragma once

#include "patterns/scan/problem.hpp"
#include "patterns/teaching_sums.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {

inline std::int64_t size_in(const problem& job) { return job.layout.in.length; }

/// Calls `function(in, out)` with the arrays of a sum, unless they are empty.
template <class Function>
void with_arrays(call& run, const problem& job, Function&& function) {
  if (size_in(job) == 0) return;
  const void* in = dense_input(run, job);
  with_rung_types(job.in_type, job.out_type, [&]<class In, class Sum>(In, Sum) {
    function(static_cast<const In*>(in), static_cast<Sum*>(job.out));
  });
}

/// Why a rung declines: what all of them ask for, then its own requirements.
template <class... Own>
const char* unmet(const problem& job, const Own&... own) {
  return first_unmet({options_in_range(job.rung),
                      {job.layout.in.count == 1, "it takes a whole array, with no axis"},
                      {!job.segments.given(), "it takes a whole array, with no segments"},
                      {job.layout.out.item.dense() || size_in(job) <= 1, "it takes a dense output"},
                      has_rung_types(job.in_type, job.out_type),
                      {job.operation == op::sum, "it takes sums"},
                      own...});
}

/// The chosen block size, or else enough threads for one block to hold every item, if that can be.
inline int threads_to_hold(const problem& job, int items_each) {
  return block_size_or(job.rung, clamped<std::int64_t>(divide_up(size_in(job), items_each), 1, most_threads));
}

/// Zero. An exclusive scan shows it, as 0.0; an inclusive one needs -0.0, which leaves even a -0.0 as it is.
template <class Sum>
__device__ Sum empty_sum(bool exclusive) {
  return exclusive ? Sum{} : -Sum{};
}

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
