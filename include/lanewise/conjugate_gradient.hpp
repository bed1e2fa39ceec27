// Conjugate gradient: solves a x = b where a is symmetric, or Hermitian, and positive definite.
// See docs/conjugate_gradient.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/sparse.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace lanewise {

/// Enqueues y = a x on the solver's context, and may call any pattern to do so. Both are dense, with the shape of `b`,
/// and are the same two arrays of the solver's in every call of one solve. What it throws reaches the solver's caller.
using linear_operator = std::function<void(const any_const_view& x, const any_view& y)>;

struct conjugate_gradient_options {
  /// It stops when |b - a x| is at most this times |b|. None means 1e-8, or 1e-5 in single precision.
  std::optional<double> tolerance{};
  std::optional<std::int64_t> max_iterations{};  ///< None means ten times the number of unknowns.
  bool jacobi = false;                           ///< Preconditions with the diagonal.
  /// With `jacobi`: the diagonal, in the type and shape of `b`. An operator needs it, and a matrix has its own.
  any_const_view diagonal{};
  bool start_from_x = false;   ///< Otherwise it starts from zero, and `x` is not read.
  bool check_symmetry = true;  ///< It takes four products. Without it, the status is never `not_symmetric`.
  /// Called every few iterations with their number and an estimate of the residual. It may throw, to stop the solve.
  std::function<void(std::int64_t iterations, double residual)> monitor{};
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

enum class solve_status : std::uint8_t {
  converged,
  iteration_limit,
  stalled,  ///< Rounding keeps the residual above the tolerance.
  not_symmetric,
  not_positive_definite,
  not_finite  ///< An input holds NaN or an infinity, or a value overflowed.
};

std::string_view name_of(solve_status status) noexcept;

struct solve_report {
  solve_status status = solve_status::converged;
  std::int64_t iterations = 0;
  double residual = 0;  ///< |b - a x| / |b| for the `x` that is returned, computed afresh. 0 if b is zero.

  bool converged() const noexcept { return status == solve_status::converged; }
};

/// `b` and `x` are dense, with one shape and one type: f32, f64, c64 or c128. Waits. A failure to converge is no
/// exception: the report gives the cause, and `x` holds the last iterate.
solve_report conjugate_gradient(const context& ctx, const linear_operator& a, const any_const_view& b,
                                const any_view& x, const conjugate_gradient_options& options = {});

/// The same for a square sparse matrix.
solve_report conjugate_gradient(const context& ctx, const sparse_matrix& a, const any_const_view& b, const any_view& x,
                                const conjugate_gradient_options& options = {});

/// The `.workspace` that the same call to `conjugate_gradient` needs. What an operator needs is not in it.
std::size_t conjugate_gradient_workspace_bytes(const context& ctx, const linear_operator& a, const any_const_view& b,
                                               const any_view& x, const conjugate_gradient_options& options = {});

std::size_t conjugate_gradient_workspace_bytes(const context& ctx, const sparse_matrix& a, const any_const_view& b,
                                               const any_view& x, const conjugate_gradient_options& options = {});

}  // namespace lanewise
