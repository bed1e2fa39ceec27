// What the solves of an operator and of a matrix share.
#pragma once

#include <lanewise/conjugate_gradient.hpp>

#include <cstddef>

#include "patterns/conjugate_gradient/caller.hpp"
#include "patterns/conjugate_gradient/problem.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::conjugate_gradient {

inline constexpr const char* operation = "conjugate_gradient";

/// Checks all of a call but its operator or matrix.
void check_call(const context& ctx, const any_const_view& b, const any_view& x,
                const conjugate_gradient_options& options);

/// A call that has been checked. It borrows its arguments.
class planned_solve {
 public:
  /// `matrix` is the CSR form of what `a` multiplies by, or null.
  planned_solve(const context& ctx, const linear_operator& a, const sparse_form* matrix, const any_const_view& b,
                const any_view& x, const conjugate_gradient_options& options);
  planned_solve(const planned_solve&) = delete;
  planned_solve& operator=(const planned_solve&) = delete;

  std::size_t workspace_bytes() const { return chosen_.workspace_bytes(); }

  solve_report execute(const view<std::byte>& workspace);

 private:
  const context& context_;
  caller caller_;
  plan<problem> chosen_;
};

}  // namespace lanewise::patterns::conjugate_gradient
