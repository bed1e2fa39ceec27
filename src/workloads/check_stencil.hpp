// Whether a stencil's result is right, on the terms of check.hpp.
#pragma once

#include <lanewise/stencil.hpp>

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// Every cell must have the reference's bits, but any NaN matches any other. It holds up to two more copies of the
/// grid. After a call in place, pass a copy of the input.
verdict check_stencil(const any_const_view& in, const any_const_view& out, const std::vector<double>& weights,
                      const stencil_options& options);

}  // namespace lanewise::workloads
