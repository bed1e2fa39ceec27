// What the teaching rungs of partition share: from a problem to typed keys.
#pragma once

#include "patterns/partition/problem.hpp"
#include "patterns/teaching.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// Calls `function(keys, out)` with the keys as unsigned bits. They are a copy if the call is in place.
template <class Function>
void with_arrays(call& run, const problem& job, Function&& function) {
  const route path(run, job, 1);
  with_width(size_of(job.keys.type), [&]<class Key>(Key) {
    function(static_cast<const Key*>(path.from(0).keys), static_cast<Key*>(job.out.keys));
  });
}

/// Why a rung declines: what both ask for, then its own requirement.
inline const char* unmet(const problem& job, const requirement& own) {
  return first_unmet({options_in_range(job.rung),
                      {job.value_bytes == 0, "it takes keys alone, with no values"},
                      {!job.stable, "its atomics leave keys in any order, so it is not stable"},
                      own});
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
