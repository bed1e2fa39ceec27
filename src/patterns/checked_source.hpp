#pragma once

#include <lanewise/detail/arrays.hpp>

#include "patterns/source.hpp"

namespace lanewise::patterns {

/// Checks that the context's device can read the array, and describes it for a variant.
inline source checked_source(const context& ctx, const char* operation, const char* name, const any_const_view& array) {
  detail::check_input(ctx, operation, {name, array});
  return {array.data(), array.type(), array.size(), detail::flat_map({name, array})};
}

}  // namespace lanewise::patterns
