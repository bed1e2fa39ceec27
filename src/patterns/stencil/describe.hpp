// From a call's arguments to the problem that its variant gets.
#pragma once

#include <lanewise/stencil.hpp>

#include <algorithm>

#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil {

template <class Void>
grid<Void> grid_of(const erased_view<Void>& array) {
  return {array.data(), array.rank() == 3 ? array.strides()[0] : 0, array.strides()[array.rank() - 2]};
}

/// For arguments that have passed the checks. It takes the rows to be dense.
inline problem problem_of(const any_const_view& in, const any_view& out, const std::vector<double>& weights,
                          const stencil_options& options) {
  problem job{.in = grid_of(in),
              .out = grid_of(out),
              .type = in.type(),
              .dimensions = in.rank(),
              .depth = in.rank() == 3 ? in.extents()[0] : 1,
              .height = in.extents()[in.rank() - 2],
              .width = in.extents().back(),
              .radius = static_cast<int>(weights.size()) - 1,
              .weights = {},
              .steps = options.steps,
              .rung = {options.block_size, options.tile}};
  std::ranges::copy(weights, job.weights);
  return job;
}

}  // namespace lanewise::patterns::stencil
