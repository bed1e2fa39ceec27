// Whether a result is right. Every array here, those in the options too, is in host memory, and the shapes and types
// are those of a call that the library accepted. A workspace is ignored. An unexpected NaN always fails.
//
// Integers, minima, maxima, positions and counts must be exact. Float sums must be within an error bound.
#pragma once

#include <lanewise/lanewise.hpp>

#include <string>

namespace lanewise::workloads {

struct verdict {
  bool passed = true;
  double worst_error = 0;  ///< The largest absolute difference from the reference; for float sums, from a finer one.
  std::string fault{};     ///< The first thing wrong, with its position and both values.
};

// Pass the variant that ran, with its block size and tile: one that adds many floats in a row, as "reference" does in a
// scan, is owed a wider bound.
verdict check_reduce(const any_const_view& in, const any_const_view& out, const reduce_options& options);
verdict check_scan(const any_const_view& in, const any_const_view& out, bool exclusive, const scan_options& options);

verdict check_histogram(const any_const_view& values, const any_const_view& counts, const histogram_options& options);

/// For keys alone, leave `values` and `values_out` default-constructed.
verdict check_partition(const any_const_view& keys, const any_const_view& values, const any_const_view& keys_out,
                        const any_const_view& values_out, const any_const_view& offsets,
                        const partition_options& options);

/// For keys alone, leave `values` and `values_out` default-constructed. After a sort in place, pass copies of the
/// inputs.
verdict check_sort(const any_const_view& keys, const any_const_view& values, const any_const_view& keys_out,
                   const any_const_view& values_out, const sort_options& options);
verdict check_argsort(const any_const_view& keys, const any_const_view& indices, const sort_options& options);

}  // namespace lanewise::workloads
