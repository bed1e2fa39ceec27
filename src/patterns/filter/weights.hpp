// For the variants that make every weight of a blur, and not a pass for each axis.
#pragma once

#include <cstdint>

#include "patterns/filter/problem.hpp"

namespace lanewise::patterns::filter {

inline std::int64_t weight_count(const problem& job) { return std::int64_t{job.z.count} * job.y.count * job.x.count; }

/// A product of small factors may round to zero. It is kept above that, so that a NaN spreads as it does in passes.
template <class Sum>
Sum weight_as(const problem& job, int z, int y, int x) {
  const auto weight = static_cast<Sum>(job.weight(z, y, x));
  return job.separable() ? larger(weight, static_cast<Sum>(sizeof(Sum) == 4 ? 0x1p-126 : 0x1p-1022)) : weight;
}

/// The same by its place in a dense array, x fastest.
template <class Sum>
Sum weight_as(const problem& job, std::int64_t index) {
  const std::int64_t row = index / job.x.count;
  return weight_as<Sum>(job, static_cast<int>(row / job.y.count), static_cast<int>(row % job.y.count),
                        static_cast<int>(index % job.x.count));
}

}  // namespace lanewise::patterns::filter
