// The parts of a call that only the host sees.
#pragma once

#include <lanewise/conjugate_gradient.hpp>

#include <cstdint>

#include "patterns/sparse/form.hpp"

namespace lanewise::patterns::conjugate_gradient {

struct caller {
  const linear_operator& a;
  const conjugate_gradient_options& options;
  const any_const_view& b;
  const sparse_form* matrix;  ///< As CSR, or null for an operator.
  double tolerance;
  std::int64_t max_iterations;
  solve_report report{};
};

}  // namespace lanewise::patterns::conjugate_gradient
