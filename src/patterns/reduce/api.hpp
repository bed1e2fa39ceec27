// What other patterns use of reduce, beyond the public API.
#pragma once

#include <lanewise/reduce.hpp>

namespace lanewise::patterns::reduce {

/// The min or max of a whole array that is not empty, skipping NaN. Waits.
double extreme_to_host(const context& ctx, const char* operation, const any_const_view& in, op which);

}  // namespace lanewise::patterns::reduce
