// Whether a result is right. Every array here, those in the options too, is in host memory, and the options that
// choose a variant or a workspace are ignored. An unexpected NaN always fails.
#pragma once

#include <lanewise/lanewise.hpp>

#include <string>

namespace lanewise::workloads {

struct verdict {
  bool passed = true;
  double worst_error = 0;  ///< The largest absolute difference from the reference; for floats, from the f64 one.
  std::string fault{};     ///< The first thing wrong, with its position and both values.
};

verdict check_reduce(const any_const_view& in, const any_const_view& out, const reduce_options& options);

verdict check_scan(const any_const_view& in, const any_const_view& out, bool exclusive, const scan_options& options);

verdict check_histogram(const any_const_view& values, const any_const_view& counts, const histogram_options& options);

/// For keys alone, leave `values` and `values_out` default-constructed.
verdict check_partition(const any_const_view& keys, const any_const_view& values, const any_const_view& keys_out,
                        const any_const_view& values_out, const any_const_view& offsets,
                        const partition_options& options);

}  // namespace lanewise::workloads
