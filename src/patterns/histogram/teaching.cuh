// What the teaching rungs of histogram share: from a problem to typed values, their bins and cleared counts.
#pragma once

#include "patterns/histogram/problem.hpp"
#include "patterns/teaching.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

/// `bin_of(value)` is from 0 to `bins` - 1, or -1 for a value that no bin holds.
template <class T>
using bins_for = even_bins<real_for<T>>;

inline bool is_rung_type(dtype type) { return type == dtype::u8 || size_of(type) >= 4; }

/// Clears the counts, then calls `function(values, bins, counts)`.
template <class Function>
void with_arrays(call& run, const problem& job, Function&& function) {
  run.zero(job.counts, job.bins * sizeof(counter));
  with_type(job.values.type, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, std::uint8_t> || sizeof(T) >= 4) {
      function(static_cast<const T*>(job.values.dense(run)), bins_for<T>::make(job.even_edges, job.bins),
               static_cast<counter*>(job.counts));
    }
  });
}

inline const char* global_rung_declines(const device_limits& /*limits*/, const problem& job) {
  return first_unmet({options_in_range(job.rung),
                      {is_rung_type(job.values.type), "it takes u8, 32- and 64-bit integers, f32 and f64"},
                      {job.even && !job.weighted, "it takes even bins, with no weights"}});
}

inline const char* shared_rung_declines(const device_limits& limits, const problem& job) {
  if (const char* reason = global_rung_declines(limits, job)) return reason;
  return first_unmet({{fits_shared_memory(limits, job.bins, sizeof(unsigned)),
                       "it takes as many bins as fit in shared memory, which holds at least 16,000"}});
}

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
