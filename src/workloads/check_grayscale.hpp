// Whether a grey image is right. See check.hpp for what all the checkers share.
#pragma once

#include <lanewise/grayscale.hpp>

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// Each result must be what some sum within a few roundings of the exact one becomes. So an integer may be either
/// neighbour only where the sum is nearly half-way. `options.clipped`, if it is given, is judged too.
verdict check_grayscale(const any_const_view& in, const any_const_view& out, const grayscale_options& options);

}  // namespace lanewise::workloads
