#include "conformance/conjugate_gradient_cases.hpp"

#include <cmath>

#include "runtime/message.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

constexpr double tolerance = 1e-2;  // A few iterations reach it.

/// Calls `function` with the arguments of the solve. Jacobi gets another diagonal, or one iteration would do.
template <class Function>
auto with_arguments(const call_site& at, bool jacobi, const Function& function) {
  const linear_operator a = [&](const any_const_view& x, const any_view& y) { multiply(at.ctx, at.arrays[2], x, y); };
  const conjugate_gradient_options options{.tolerance = tolerance,
                                           .max_iterations = 6,
                                           .jacobi = jacobi,
                                           .diagonal = jacobi ? at.arrays[3] : any_view(),
                                           .check_symmetry = jacobi};
  return function(at.ctx, a, at.arrays[0], at.arrays[1], at.complete(options));
}

std::string judge(const call_site& at) {
  const std::vector<double> b = workloads::dense_items(at.arrays[0]).reals();
  const std::vector<double> x = workloads::dense_items(at.arrays[1]).reals();
  const std::vector<double> diagonal = workloads::dense_items(at.arrays[2]).reals();
  for (std::size_t index = 0; index < b.size(); ++index) {
    if (std::abs(b[index] - diagonal[index] * x[index]) <= 5 * tolerance * b[index]) continue;
    return detail::message("x[", index, "] is ", x[index], " but should be near ", b[index] / diagonal[index]);
  }
  return {};
}

}  // namespace

trial diagonal_solve_trial(dtype type, const shape& extents, bool jacobi, int offset) {
  const auto call = [=](const call_site& at) {
    const solve_report report =
        with_arguments(at, jacobi, [](const auto&... all) { return conjugate_gradient(all...); });
    if (!report.converged()) throw error(detail::message("the status is ", name_of(report.status)));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    return with_arguments(at, jacobi, [](const auto&... all) { return conjugate_gradient_workspace_bytes(all...); });
  };
  trial result{jacobi ? "conjugate_gradient jacobi" : "conjugate_gradient",
               {{"b", type, extents, at_offset(offset), between(1, 2)},
                {"x", type, extents, at_offset(3 * offset % 16)},
                {"a", type, extents, {}, between(2, 3)}},
               true,
               call,
               workspace_bytes,
               {judge}};
  if (jacobi) result.operands.push_back({"diagonal", type, extents, at_offset(offset), between(4, 5)});
  result.fixed_work = 20 * result.size();  // It goes over the vectors many times.
  return result;
}

std::vector<trial> conjugate_gradient_samples() {
  return {diagonal_solve_trial(dtype::f32, {7, 11}, true), diagonal_solve_trial(dtype::f64, {300'001}, false),
          diagonal_solve_trial(dtype::f32, {300'003}, true)};
}

}  // namespace lanewise::tests
