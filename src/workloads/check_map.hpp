// Whether a sum or a product of two arrays is right. See check.hpp for what all the checkers share.
#pragma once

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// Every item must be exact, down to the sign of a zero. After a call in place, pass a copy of the input.
verdict check_map(bool multiplies, const any_const_view& a, const any_const_view& b, const any_const_view& out);

}  // namespace lanewise::workloads
