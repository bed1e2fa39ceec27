// How a transpose becomes a trial.
#pragma once

#include "harness/trial.hpp"

namespace lanewise::tests {

/// Operands: in and out. With `channels` the layouts must be dense or padded, which pads each item.
struct transpose_case {
  dtype type;
  shape extents;
  bool in_place = false;
  bool channels = false;
  placement in{};
  placement out{};  ///< Unused in place.
};

/// Matrices of items with that many bytes, as channels of the widest type that divides it.
transpose_case with_item_bytes(int bytes, shape extents, bool in_place);

trial trial_of(const transpose_case& job);

std::vector<trial> transpose_samples();
std::vector<trial> transpose_in_place_samples();

}  // namespace lanewise::tests
