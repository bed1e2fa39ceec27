#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>
#include <lanewise/stencil.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "patterns/stencil/describe.hpp"
#include "patterns/transpose/checks.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::transpose {
ladder<problem> rungs();
}  // namespace lanewise::patterns::transpose

namespace lanewise::patterns::stencil {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "stencil";

void check_arrays(const context& ctx, const any_const_view& in, const any_view& out, const view<std::byte>& workspace) {
  if (!is_float(in.type()) || out.type() != in.type()) {
    throw type_error(
        message(operation, ": in is ", in.type(), " and out is ", out.type(), "; both must be f32, or both f64"));
  }
  if (in.rank() != 2 && in.rank() != 3) {
    throw value_error(message(operation, ": in has shape ", in.extents(), "; it needs two or three axes"));
  }
  const argument from{"in", in};
  const argument to{"out", out};
  check_same_shape(operation, to, from);
  check_input(ctx, operation, from);
  check_output(ctx, operation, to);
  check_same_or_disjoint(operation, from, to);
  check_workspace(operation, workspace, {from, to});
}

void check_rule(dtype type, const std::vector<double>& weights, std::int64_t steps) {
  if (weights.size() < 2 || weights.size() > largest_radius + 1) {
    throw value_error(message(operation, ": the number of weights is ", weights.size(), "; give 2 to ",
                              largest_radius + 1, ": the centre's, then one for each distance"));
  }
  const double largest = type == dtype::f32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  for (std::size_t distance = 0; distance < weights.size(); ++distance) {
    if (std::abs(weights[distance]) <= largest) continue;
    throw value_error(message(operation, ": weights[", distance, "] is ", weights[distance],
                              "; give a number that is finite in ", type));
  }
  if (steps < 0) throw value_error(message(operation, ": steps is ", steps, "; give 0 or more"));
}

bool has_dense_rows(const any_const_view& array) { return array.strides().back() == 1; }

/// With any strides. A copy is the transpose into an array that is seen the other way round.
void copy_cells(const context& ctx, call& run, const any_const_view& from, const any_view& to) {
  const argument source{"in", from};
  argument target{"out", to};
  if (from.size() == 0 || same_items(source, target)) return;
  if (flat_map(source).dense() && flat_map(target).dense()) {
    return run.copy(from.data(), to.data(), from.size() * size_of(from.type()));
  }
  const int last = to.rank() - 1;
  std::array<std::int64_t, 3> extents{};
  std::array<std::int64_t, 3> strides{};
  for (int axis = 0; axis <= last; ++axis) {
    const int turned = axis < last - 1 ? axis : 2 * last - 1 - axis;
    extents[turned] = to.extents()[axis];
    strides[turned] = to.strides()[axis];
  }
  target.extents = {extents.data(), to.extents().size()};
  target.strides = {strides.data(), to.extents().size()};
  const transpose::problem job = transpose::problem_of(operation, source, target, {});
  plan(ctx, operation, transpose::rungs(), {}, job).run(run, job);
}

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<double>& weights,
             const stencil_options& options) {
  check_arrays(ctx, in, out, options.workspace);
  check_rule(in.type(), weights, options.steps);
  const problem job = problem_of(in, out, weights, options);
  const bool changes = job.steps > 0 && std::ranges::min(in.extents()) > 2 * job.radius;

  return [&ctx, &in, &out, job, changes, chosen = plan(ctx, operation, rungs(), options.variant, job)](call& run) {
    if (!changes) return copy_cells(ctx, run, in, out);
    const any_view result =
        has_dense_rows(out) ? out
                            : any_view(run.scratch<std::byte>(in.size() * size_of(in.type())), in.type(), in.extents());
    if (!has_dense_rows(in)) copy_cells(ctx, run, in, result);
    problem dense = job;
    dense.in = grid_of(has_dense_rows(in) ? in : any_const_view(result));
    dense.out = grid_of(result);
    chosen.run(run, dense);
    if (!has_dense_rows(out)) copy_cells(ctx, run, result, out);
  };
}

}  // namespace
}  // namespace lanewise::patterns::stencil

namespace lanewise {

void stencil(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<double>& weights,
             const stencil_options& options) {
  detail::execute(ctx, "stencil", options.workspace, patterns::stencil::body_of(ctx, in, out, weights, options));
}

std::size_t stencil_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                    const std::vector<double>& weights, const stencil_options& options) {
  return detail::workspace_bytes(ctx, patterns::stencil::body_of(ctx, in, out, weights, options));
}

}  // namespace lanewise
