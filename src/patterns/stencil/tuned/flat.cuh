// One step without tiles, for grids that would leave most of a tile empty. Threads are numbered straight through the
// rows of a slice and on to the next few slices, and the cache serves the neighbours.
#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/stencil/sweep.hpp"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

inline constexpr int flat_threads = 256;
inline constexpr int flat_slices = 4;  ///< For each thread.

template <class Sweep>
__global__ void __launch_bounds__(flat_threads) step_flat(const Sweep step) {
  using T = typename Sweep::item;
  constexpr int radius = Sweep::radius;
  const std::int64_t index = std::int64_t{blockIdx.x} * flat_threads + threadIdx.x;
  const std::int64_t row = index / step.width, x = index - row * step.width;
  const std::int64_t group = Sweep::dimensions == 3 ? row / step.height : row, y = row - group * step.height;
  const std::int64_t first = group * flat_slices;
  if (first >= step.depth) return;
  const int before = static_cast<int>(smaller<std::int64_t>(first, radius));
  const int after = static_cast<int>(smaller<std::int64_t>(step.depth - first, flat_slices + radius));
  const bool inner =
      x >= radius && x < step.width - radius && y >= Sweep::y_radius && y < step.height - Sweep::y_radius;
  const T* const from = &step.in(first, y, x);

  // Nothing is stored until all is loaded, so that the loads overlap.
  T column[flat_slices + 2 * radius];
#pragma unroll
  for (int z = -radius; z < flat_slices + radius; ++z) {
    column[radius + z] = z >= -before && z < after ? from[z * step.in.z_stride] : T{};
  }
  T results[flat_slices];
#pragma unroll
  for (int z = 0; z < flat_slices; ++z) {
    const bool changes = inner && z - radius >= -before && z + radius < after;
    const T sum = step.next([&](int dz, int dy, int dx) {
      if (dy == 0 && dx == 0) return column[radius + z + dz];
      return changes ? from[z * step.in.z_stride + dy * step.in.y_stride + dx] : T{};
    });
    results[z] = changes ? sum : column[radius + z];
  }
  T* const to = &step.out(first, y, x);
#pragma unroll
  for (int z = 0; z < flat_slices; ++z) {
    if (z < after) to[z * step.out.z_stride] = results[z];
  }
}

template <class Sweep>
launch_shape flat_shape(const Sweep& step) {
  return {divide_up(divide_up(step.depth, flat_slices) * step.height * step.width, flat_threads), flat_threads};
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
