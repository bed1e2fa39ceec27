// How a merge or a merge sort becomes a trial.
#pragma once

#include <optional>

#include "harness/trial.hpp"

namespace lanewise::tests {

/// Operands: a, keys_out, b, then a_values, values_out and b_values, where there are any.
struct merge_case {
  dtype type;
  std::int64_t a_size;
  std::int64_t b_size;
  filler a = drawn(distribution::uniform);  ///< What it draws is then sorted.
  filler b = a;
  std::optional<dtype> value_type{};
  bool descending = false;
  placement a_place{};
  placement b_place{};
  int out_offset = 0;
};

/// Operands: keys, keys_out, then values and values_out, where there are any.
struct merge_sort_case {
  dtype type;
  shape extents;
  filler fill = drawn(distribution::uniform);
  std::optional<dtype> value_type{};
  bool descending = false;
  placement in{};
  placement values_in{};
  int out_offset = 0;
  bool keys_in_place = false;
  bool values_in_place = false;
};

trial trial_of(const merge_case& job);
trial trial_of(const merge_sort_case& job);

std::vector<trial> merge_samples();
std::vector<trial> merge_sort_samples();

}  // namespace lanewise::tests
