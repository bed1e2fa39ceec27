// What a solve's options come to where they are left out.
#pragma once

#include <lanewise/conjugate_gradient.hpp>

#include <cstdint>

namespace lanewise::patterns::conjugate_gradient {

inline bool is_single(dtype type) { return type == dtype::f32 || type == dtype::c64; }

inline double tolerance_of(const conjugate_gradient_options& options, dtype type) {
  return options.tolerance.value_or(is_single(type) ? 1e-5 : 1e-8);
}

inline std::int64_t max_iterations_of(const conjugate_gradient_options& options, std::int64_t unknowns) {
  return options.max_iterations.value_or(10 * unknowns);
}

}  // namespace lanewise::patterns::conjugate_gradient
