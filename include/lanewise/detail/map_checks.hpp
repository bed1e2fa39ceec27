// The checks that the built-in maps share with the template for nvcc.
#pragma once

#include <lanewise/detail/arrays.hpp>
#include <lanewise/detail/map_layout.hpp>

#include <span>
#include <vector>

namespace lanewise::detail {

/// The shape that NumPy's broadcasting gives the two. Throws if there is none.
std::vector<std::int64_t> broadcast_extents(const char* operation, const argument& a, const argument& b);

/// All the checks but those of types. `arrays` has the output and then the inputs, and `places` gets a place for each.
map_shape check_map(const context& ctx, const char* operation, std::span<const argument> arrays,
                    std::span<placed<void>> places);

}  // namespace lanewise::detail
