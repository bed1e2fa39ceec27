// How a call of add or multiply becomes a trial.
#pragma once

#include <lanewise/map.hpp>

#include <optional>

#include "harness/trial.hpp"

namespace lanewise::tests {

/// Operands: a, b, out.
struct map_case {
  dtype type;
  shape extents;
  bool multiplies = true;
  placement a{};
  placement b{};
  placement out{};
  std::optional<shape> a_extents{};  ///< If it is broadcast.
  std::optional<shape> b_extents{};
  int replaces = -1;  ///< The input that `out` is.
  filler a_fill = with_specials(mixed(), 9);
  filler b_fill = with_specials(mixed(), 5);
};

trial trial_of(const map_case& job);

std::vector<trial> map_samples();

}  // namespace lanewise::tests
