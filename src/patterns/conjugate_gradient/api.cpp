#include "patterns/conjugate_gradient/api.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <utility>

#include "patterns/conjugate_gradient/defaults.hpp"
#include "runtime/backend.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::conjugate_gradient {

ladder<problem> rungs();

namespace {

/// The solver's memory. The operator may use the context's scratch pool, so this takes the pool away for the length of
/// the solve, and the operator makes another. The larger of the two is kept, and a second solve finds its memory there.
class withheld_scratch {
 public:
  withheld_scratch(backend& device, std::size_t bytes) : device_(device), pool_(std::exchange(device.scratch, {})) {
    if (bytes <= pool_.bytes) return;
    device.release_in_order(pool_.memory);
    pool_ = {static_cast<std::byte*>(device.allocate_in_order(bytes)), bytes};
    if (pool_.memory == nullptr) throw_out_of_memory(device, operation, bytes);
  }

  withheld_scratch(const withheld_scratch&) = delete;
  withheld_scratch& operator=(const withheld_scratch&) = delete;

  ~withheld_scratch() {
    if (pool_.bytes > device_.scratch.bytes) std::swap(pool_, device_.scratch);
    device_.release_in_order(pool_.memory);
  }

  view<std::byte> bytes() const { return {pool_.memory, static_cast<std::int64_t>(pool_.bytes)}; }

 private:
  backend& device_;
  backend::pool pool_;
};

void check_like_b(const context& ctx, const char* name, const any_const_view& vector, const any_const_view& b) {
  if (vector.type() != b.type()) {
    throw type_error(
        message(operation, ": ", name, " is ", vector.type(), " and b is ", b.type(), "; they must be the same"));
  }
  check_same_shape(operation, {name, vector}, {"b", b});
  check_input(ctx, operation, argument(name, vector).or_complex());
  check_dense(operation, {name, vector});
}

problem problem_of(caller& from, const any_view& x) {
  const int parts = is_complex(x.type()) ? 2 : 1;
  return {.real_type = is_single(x.type()) ? dtype::f32 : dtype::f64,
          .parts = parts,
          .size = x.size() * parts,
          .b = from.b.data(),
          .x = x.data(),
          .from = &from,
          .rung = {from.options.block_size, from.options.tile}};
}

planned_solve plan_for(const context& ctx, const linear_operator& a, const any_const_view& b, const any_view& x,
                       const conjugate_gradient_options& options) {
  if (!a) throw value_error(message(operation, ": the operator is empty; give a function that writes a x to y"));
  check_call(ctx, b, x, options);
  if (options.jacobi && !options.diagonal.given()) {
    throw value_error(message(operation, ": jacobi is set, but an operator has no diagonal; give one as diagonal"));
  }
  return {ctx, a, nullptr, b, x, options};
}

}  // namespace

void check_call(const context& ctx, const any_const_view& b, const any_view& x,
                const conjugate_gradient_options& options) {
  if (!is_float(b.type()) && !is_complex(b.type())) {
    throw type_error(message(operation, ": b is ", b.type(), "; convert it to f32, f64, c64 or c128"));
  }
  check_like_b(ctx, "b", b, b);
  check_like_b(ctx, "x", x, b);
  check_disjoint(operation, {"b", b}, {"x", x});
  check_workspace(operation, options.workspace, {{"b", b}, {"x", x}, {"diagonal", options.diagonal}});
  if (options.diagonal.given()) {
    if (!options.jacobi) throw value_error(message(operation, ": diagonal is given, but jacobi is not set; set it"));
    check_like_b(ctx, "diagonal", options.diagonal, b);
    check_disjoint(operation, {"diagonal", options.diagonal}, {"x", x});
  }
  if (options.tolerance && !(is_finite(*options.tolerance) && *options.tolerance >= 0)) {
    throw value_error(message(operation, ": tolerance is ", *options.tolerance, "; give a finite number, 0 or more"));
  }
  if (options.max_iterations && *options.max_iterations < 0) {
    throw value_error(message(operation, ": max_iterations is ", *options.max_iterations, "; give 0 or more"));
  }
  ctx.backend().refuse_capture(operation);
}

planned_solve::planned_solve(const context& ctx, const linear_operator& a, const sparse_form* matrix,
                             const any_const_view& b, const any_view& x, const conjugate_gradient_options& options)
    : context_(ctx),
      caller_{a, options, b, matrix, tolerance_of(options, b.type()), max_iterations_of(options, b.size())},
      chosen_(ctx, operation, rungs(), options.variant, problem_of(caller_, x)) {}

solve_report planned_solve::execute(const view<std::byte>& workspace) {
  backend& device = context_.backend();
  const entered scope(device, operation);
  const std::size_t bytes = workspace_bytes();
  if (workspace.data() != nullptr) {
    chosen_.execute(workspace);
  } else if (device.lender && bytes > backend::most_kept_bytes) {
    chosen_.execute(device.lender(bytes));
  } else {
    chosen_.execute(withheld_scratch(device, bytes).bytes());
  }
  return caller_.report;
}

}  // namespace lanewise::patterns::conjugate_gradient

namespace lanewise {

std::string_view name_of(solve_status status) noexcept {
  switch (status) {
    case solve_status::converged: return "converged";
    case solve_status::iteration_limit: return "iteration_limit";
    case solve_status::stalled: return "stalled";
    case solve_status::not_symmetric: return "not_symmetric";
    case solve_status::not_positive_definite: return "not_positive_definite";
    case solve_status::not_finite: return "not_finite";
  }
  return "unknown";
}

solve_report conjugate_gradient(const context& ctx, const linear_operator& a, const any_const_view& b,
                                const any_view& x, const conjugate_gradient_options& options) {
  return patterns::conjugate_gradient::plan_for(ctx, a, b, x, options).execute(options.workspace);
}

std::size_t conjugate_gradient_workspace_bytes(const context& ctx, const linear_operator& a, const any_const_view& b,
                                               const any_view& x, const conjugate_gradient_options& options) {
  return patterns::conjugate_gradient::plan_for(ctx, a, b, x, options).workspace_bytes();
}

}  // namespace lanewise
