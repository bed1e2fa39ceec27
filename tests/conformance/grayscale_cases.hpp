// How a conversion to grey becomes a trial.
#pragma once

#include <lanewise/grayscale.hpp>

#include "harness/trial.hpp"

namespace lanewise::tests {

struct grayscale_case {
  dtype in_type;
  dtype out_type;
  shape extents;  ///< Of the input.
  bool keeps_alpha = false;
  placement in_place{};
  placement out_place{};
  std::array<double, 3> weights = grayscale_options{}.weights;
  filler fill{};             ///< By default, all of an integer type's values, and floats that reach past 0..255.
  bool skips_alpha = false;  ///< The input is the first three channels of RGBA.
};

/// Its operands are the input, the output and the count of clipped results.
trial grayscale_trial(const grayscale_case& job);

std::vector<trial> grayscale_samples();

}  // namespace lanewise::tests
