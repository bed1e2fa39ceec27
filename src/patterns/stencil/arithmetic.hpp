// The one order of operations for a cell, which gives every variant on every device the same bits.
//
// A grid is a stack of slices: the planes of a 3-D grid, or the rows of a 2-D one. A cell's sum takes in the slices
// from first to last, so a kernel that marches through them can add each to its partial sums as it arrives. Every
// product but the first is fused, and the first is only ever added to by a fused one: no compiler has a choice left.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cmath>

namespace lanewise::patterns::stencil {

/// The part of a cell's sum that comes from its own slice and the earlier ones.
/// `weights` are already rounded to T. `at(slices, dy, dx)` is the old value that many slices, rows of a plane and
/// columns away. In two dimensions `dy` is always 0.
template <class T, class At>
LANEWISE_HOST_DEVICE T sum_up_to_own_slice(int dimensions, int radius, const T* weights, At at) {
  T sum = weights[radius] * at(-radius, 0, 0);
  for (int k = radius - 1; k >= 0; --k) sum = std::fma(weights[k], at(-k, 0, 0), sum);
  for (int k = 1; k <= radius; ++k) {
    // Paired so, two cells that lie on a diagonal have a bracket in common.
    const T ring =
        dimensions == 3 ? (at(0, 0, -k) + at(0, -k, 0)) + (at(0, 0, k) + at(0, k, 0)) : at(0, 0, -k) + at(0, 0, k);
    sum = std::fma(weights[k], ring, sum);
  }
  return sum;
}

/// Adds the neighbour in a later slice. The nearest comes first.
template <class T>
LANEWISE_HOST_DEVICE T add_later_slice(T sum, T weight, T neighbour) {
  return std::fma(weight, neighbour, sum);
}

/// A cell's new value. `at(dz, dy, dx)` is the old value at that offset from it; in two dimensions `dz` is always 0.
template <class T, class At>
LANEWISE_HOST_DEVICE T next_value(int dimensions, int radius, const T* weights, At at) {
  const auto by_slice = [&](int slices, int dy, int dx) -> T {
    return dimensions == 3 ? at(slices, dy, dx) : at(0, slices, dx);
  };
  T sum = sum_up_to_own_slice(dimensions, radius, weights, by_slice);
  for (int k = 1; k <= radius; ++k) sum = add_later_slice(sum, weights[k], by_slice(k, 0, 0));
  return sum;
}

}  // namespace lanewise::patterns::stencil
