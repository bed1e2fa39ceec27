// Steps of a star stencil, as the variants get them.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::stencil {

inline constexpr int largest_radius = 4;

/// Neighbours along x are next to each other. The strides count items, and may be negative.
template <class Void>
struct grid {
  Void* data;
  std::int64_t z_stride, y_stride;
};

/// `in` and `out` are apart, or are the very same cells. There is at least one step, and one cell that changes.
struct problem {
  grid<const void> in;
  grid<void> out;
  dtype type;
  int dimensions;  ///< With 2, `depth` is 1.
  std::int64_t depth, height, width;
  int radius;
  double weights[largest_radius + 1];
  std::int64_t steps;
  rung_options rung;
};

}  // namespace lanewise::patterns::stencil
