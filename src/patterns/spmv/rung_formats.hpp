// Which format goes with which variant: for callers that convert a matrix to suit the variant that a user names.
#pragma once

#include <lanewise/sparse.hpp>

#include <optional>
#include <string_view>

namespace lanewise::patterns::spmv {

/// The teaching rung that multiplies in this format. It has the format's name.
inline std::string_view rung_for(sparse_format format) { return name_of(format); }

/// The one format that a variant takes. None if it takes them all, or if there is no such variant.
inline std::optional<sparse_format> format_for(std::string_view variant) {
  using enum sparse_format;
  if (variant == "warp_per_row") return csr;
  for (const sparse_format format : {coo, csr, csc, ell, hybrid, jds}) {
    if (variant == rung_for(format)) return format;
  }
  return std::nullopt;
}

}  // namespace lanewise::patterns::spmv
