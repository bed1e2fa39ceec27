// How a stencil becomes a trial, and lists of cases.
#pragma once

#include "harness/trial.hpp"

namespace lanewise::tests {

/// All different, of both signs and inexact in binary. Many steps with them neither overflow nor fade to nothing.
std::vector<double> uneven_weights(int radius);

struct stencil_case {
  dtype type;
  shape extents;
  std::vector<double> weights = uneven_weights(1);
  std::int64_t steps = 1;
  placement in{};
  placement out{};
  bool in_place = false;
  filler fill = mixed();
};

trial trial_of(const stencil_case& job);

/// Each type, number of dimensions and radius, on a grid in which `inner` cells change along each axis. A 2-D grid
/// leaves out the first of the three.
std::vector<stencil_case> every_star(const shape& inner, std::int64_t steps = 1);

std::vector<trial> stencil_samples();

}  // namespace lanewise::tests
