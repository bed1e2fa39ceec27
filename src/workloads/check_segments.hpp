// What check_reduce and check_scan do for a call with segments.
#pragma once

#include "workloads/check.hpp"

namespace lanewise::workloads {

verdict check_segmented_reduce(const any_const_view& in, const any_const_view& out, const reduce_options& options);
verdict check_segmented_scan(const any_const_view& in, const any_const_view& out, bool exclusive,
                             const scan_options& options);

}  // namespace lanewise::workloads
