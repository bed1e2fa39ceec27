// What the teaching rungs of map share.
#pragma once

#include "patterns/map/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {

/// Calls `body(a, b, out)` with typed pointers.
template <class Body>
void with_pointers(const problem& job, const Body& body) {
  job.with_arrays([&](const auto& a, const auto& b, const auto& out) { body(a.first, b.first, out.first); });
}

inline const char* why_declined(const device_limits& /*limits*/, const problem& job) {
  const bool dense = job.a.place.dense() && job.b.place.dense() && job.out.place.dense();
  const std::int64_t blocks = divide_up(job.size, block_size_or(job.rung, 256));
  return first_unmet({options_in_range(job.rung),
                      {dense, "it takes dense arrays of one shape and order"},
                      {blocks <= INT32_MAX, "it takes at most 2^31 - 1 items for each thread in a block"}});
}

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
