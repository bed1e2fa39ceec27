// Whether a merge is right, on the terms of check.hpp. A merge sort is checked by `check_sort`.
#pragma once

#include <lanewise/merge.hpp>

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// For keys alone, leave the three arrays of values default-constructed.
verdict check_merge(const any_const_view& a, const any_const_view& a_values, const any_const_view& b,
                    const any_const_view& b_values, const any_const_view& keys_out, const any_const_view& values_out,
                    const merge_options& options);

}  // namespace lanewise::workloads
