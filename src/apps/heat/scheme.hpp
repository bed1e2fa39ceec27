// The heat equation, du/dt = diffusivity × the Laplacian of u, by central differences in space and forward Euler in
// time. One time step is then one step of a star stencil.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstdint>
#include <vector>

namespace lanewise::heat {

struct scheme {
  int dimensions = 2;
  int radius = 1;  ///< From 1 to 4. The Laplacian's order of accuracy is twice that.
  double diffusivity = 1;
  double spacing = 1;

  /// With any larger one, the checkerboard pattern grows without bound on a large enough grid.
  double largest_time_step() const;

  /// It allows for rounding, so the largest step is stable when it is read back from 15 digits.
  bool is_stable(double time_step) const;

  /// For `lanewise::stencil`. In f32 they add up to exactly 1, or each step would make or lose some heat.
  std::vector<double> weights(double time_step, dtype type) const;

  /// The distance between the two walls of an axis with that many cells. A wall is the innermost cell that is held.
  double length(std::int64_t cells) const { return static_cast<double>(cells - 2 * radius + 1) * spacing; }
};

/// The fewest steps, of at most `time_step` each, that make up `duration`. As a real number, since it may be any size.
double steps_in(double duration, double time_step);

}  // namespace lanewise::heat
