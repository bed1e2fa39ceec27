// How a call of the select family becomes a trial.
#pragma once

#include <lanewise/select.hpp>

#include <optional>

#include "harness/trial.hpp"

namespace lanewise::tests {

/// Operands: in, out, count, then flags or lengths, where there are any. With no comparison and no flags it is
/// `unique`.
struct select_case {
  dtype type;
  shape extents;
  filler fill = mixed();
  std::optional<comparison> where{};
  value limit = 0;
  filler flags{};
  std::optional<dtype> length_type{};  ///< Makes it a run-length encoding.
  placement in{};
  placement side{};  ///< Of the flags; the lengths take its offset.
  int out_offset = 0;
  bool in_place = false;
};

trial trial_of(const select_case& job);

/// Random values, in runs of that mean length.
filler runs_of(std::int64_t mean_length);

/// A value that about that share of `mixed()` items lies below.
value limit_for(dtype type, value share);

std::vector<trial> select_samples();

}  // namespace lanewise::tests
