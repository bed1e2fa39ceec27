// The checks that the built-in selections share with the template for nvcc.
#pragma once

#include <lanewise/detail/arrays.hpp>

namespace lanewise::detail {

/// All but that `in` and `out` have one type.
void check_selection(const context& ctx, const char* operation, const argument& in, const argument& out,
                     const any_view& count, const view<std::byte>& workspace);

}  // namespace lanewise::detail
