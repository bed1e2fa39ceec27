// From a problem to the shipped kernels for its type.
#pragma once

#include <lanewise/detail/map_kernels.cuh>

#include "patterns/map/problem.hpp"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {

template <class Policy>
void launch_arithmetic(call& run, const problem& job) {
  job.with_arrays(
      [&](const auto& a, const auto& b, const auto& out) { launch_map<Policy>(run, job, job.function, out, a, b); });
}

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
