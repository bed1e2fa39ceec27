// How each pattern's call becomes a trial. A new pattern adds its samples here and to the table in contracts_test.cpp.
#pragma once

#include <optional>

#include "harness/trial.hpp"

namespace lanewise::tests {

enum class fold_kind : std::uint8_t { reduce, inclusive, exclusive };

struct fold {
  fold_kind kind;
  op operation;
  dtype in;
  dtype out;

  bool sums_floats() const { return operation == op::sum && (in == dtype::f32 || in == dtype::f64); }
};

/// Every operation with every pair of types that "reduce" or "scan" takes.
std::vector<fold> all_folds(std::string_view pattern);

/// Operands: in, out.
struct fold_case {
  fold what;
  shape extents;
  std::optional<int> axis{};
  filler fill = mixed();
  placement in{};
  placement out{};
  bool in_place = false;    ///< For a scan.
  bool keeps_axis = false;  ///< For a reduce.
};

/// Operands: values, counts, then the edges and the weights, where there are any.
struct histogram_case {
  dtype type;
  shape extents;
  std::int64_t bins;
  std::optional<bin_range> range{};
  filler fill = mixed();
  std::optional<dtype> edge_type{};
  filler edges{};
  std::optional<dtype> weight_type{};
  filler weights = mixed();
  placement in{};
  placement side{};  ///< Of the weights; the edges take its offset.
  int counts_offset = 0;
};

/// Operands: keys, keys_out, offsets, then values and values_out, where there are any.
struct partition_case {
  dtype type;
  shape extents;
  std::int64_t partitions;
  int start_bit = 0;
  bool hash = false;
  filler fill = drawn(distribution::uniform);
  std::optional<dtype> value_type{};
  placement in{};
  placement values_in{};
  int out_offset = 0;
  int values_out_offset = 0;
  bool keys_in_place = false;
  bool values_in_place = false;
  bool stable = false;
};

/// Operands: keys, then keys_out or indices, then values and values_out, then segments, where there are any.
struct sort_case {
  dtype type;
  shape extents;
  filler fill = drawn(distribution::uniform);
  std::optional<dtype> value_type{};  ///< Makes it a sort of pairs.
  std::optional<dtype> index_type{};  ///< Makes it an argsort.
  bool descending = false;
  int start_bit = 0;
  std::optional<int> end_bit{};
  std::optional<int> axis{};
  shape segments{};  ///< Their lengths, over and over until the keys run out.
  placement in{};
  placement values_in{};
  int out_offset = 0;
  int values_out_offset = 0;
  bool keys_in_place = false;
  bool values_in_place = false;
};

trial trial_of(const fold_case& job);
trial trial_of(const histogram_case& job);
trial trial_of(const partition_case& job);
trial trial_of(const sort_case& job);

// Calls that between them take each of a pattern's paths, for the contracts that all patterns share. None waits.
std::vector<trial> reduce_samples();
std::vector<trial> scan_samples();
std::vector<trial> histogram_samples();
std::vector<trial> partition_samples();
std::vector<trial> sort_samples();

}  // namespace lanewise::tests
