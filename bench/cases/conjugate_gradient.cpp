// The cases of conjugate gradient: a fixed number of iterations on the 7-point Laplacian of a cube, named by its side.
// A case's size is about its number of entries. Our time has the checks on the matrix and the true residual in it.
#include <cmath>
#include <memory>

#include "bench/baselines/conjugate_gradient_request.hpp"
#include "bench/cases.hpp"
#include "bench/timing.hpp"
#include "runtime/message.hpp"
#include "workloads/check_conjugate_gradient.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::bench {
namespace {

using detail::message;

struct linear_system {
  workloads::csr_arrays arrays;
  sparse_matrix host;
  sparse_matrix device;
  solve_report report{};  ///< Of our latest solve.

  linear_system(const workbench& bench, workloads::csr_arrays made)
      : arrays(std::move(made)), host(arrays.borrowed()), device(bench.on_gpu() ? arrays.on(bench.ctx()) : host) {}
};

rival faster_of_cusparse(workbench& bench, conjugate_gradient_request request,
                         const std::function<workloads::verdict()>& check) {
  rival first = vendor_rival(bench, "cusparse", request, check, "CSR_ALG1 + cuBLAS in a graph");
  request.product.second_algorithm = true;
  rival second = vendor_rival(bench, "cusparse", request, check, "CSR_ALG2 + cuBLAS in a graph");
  if (!first.run || !second.run) return first.run ? first : second;
  const timed_call sides[] = {first.run, second.run};
  const timings times = time_in_turns(stopwatch_for(bench.ctx()), sides, {20, 3, 21, 3, 0});
  return times.median_ms[0] <= times.median_ms[1] ? first : second;
}

contest solve_contest(dtype type, workbench& bench, std::int64_t entries) {
  const context& ctx = bench.ctx();
  const std::int64_t side = std::llround(std::cbrt(entries / 7));
  const auto system = std::make_shared<linear_system>(bench, workloads::laplacian({side, side, side}, 7, {type}));
  const sparse_matrix& a = system->device;
  const input b = bench.given(workloads::generate_values(type, a.rows()).view());
  const output x = bench.result(type, {a.rows()});
  // Twice the side gains about five digits, so no type has run out of them.
  const auto iterations = static_cast<int>(std::min<std::int64_t>(2 * side, 100));
  const conjugate_gradient_options options{.tolerance = 0, .max_iterations = iterations};

  const auto run = [=](std::string_view variant) {
    system->report = conjugate_gradient(ctx, system->device, b.device, x.device, with_variant(options, variant));
  };
  const auto check = [=](std::string_view /*variant*/) -> workloads::verdict {
    const solve_report& report = system->report;
    if (report.status == solve_status::iteration_limit && report.residual < 0.1)
      return workloads::check_conjugate_gradient(system->host, b.host, x.fetch(ctx), report, options);
    return {false, 0, message(name_of(report.status), " with a residual of ", report.residual)};
  };
  // The same iterations must have come as far.
  const auto check_baseline = [=]() -> workloads::verdict {
    const workloads::relative_residual theirs = workloads::residual_of(system->host, b.host, x.fetch(ctx));
    const double error = std::abs(theirs.value - system->report.residual);
    if (error <= theirs.slack + 0.05 * system->report.residual) return {true, error};
    return {false, error, message("its residual is ", theirs.value, " and ours is ", system->report.residual)};
  };

  const std::int64_t vector_bytes = a.rows() * size_of(type);
  const auto work_vector = [&] { return bench.on_gpu() ? bench.scratch(vector_bytes) : nullptr; };
  const sparse_arrays& held = a.arrays();
  const conjugate_gradient_request request{
      {type, a.index_type(), a.rows(), a.columns(), a.entries(), held.offsets.data(), held.column_indices.data(),
       held.values.data(), work_vector(), work_vector(), 0},
      work_vector(),
      b.device.data(),
      x.device.data(),
      iterations};
  // Each iteration reads the matrix, and reads and writes x, r and p.
  const std::int64_t matrix_bytes = a.entries() * size_of(type) + (a.entries() + a.rows()) * size_of(a.index_type());
  return {.bytes = iterations * (matrix_bytes + 6 * vector_bytes),
          .run = run,
          .check = check,
          .baseline = bench.on_gpu() ? faster_of_cusparse(bench, request, check_baseline)
                                     : vendor_rival(bench, "eigen", request, check_baseline, "ConjugateGradient")};
}

benchmark& add_case(case_list& cases, dtype type, std::int64_t side) {
  benchmark& added = cases.add("", 0, "", std::bind_front(solve_contest, type));
  added.series = message(cases.on_gpu() ? "" : "cpu/", "conjugate_gradient/", name_of(type), "/7pt");
  added.name = message(added.series, side);
  added.size = 7 * side * side * side;
  return added;
}

}  // namespace

void add_conjugate_gradient_cases(case_list& cases) {
  using enum dtype;
  if (!cases.on_gpu()) {
    for (const int side : {16, 32, 64}) add_case(cases, f64, side).main = side == 64;
    return;
  }
  add_case(cases, f32, 256).main = true;
  for (const int side : {16, 32, 64, 101, 160}) add_case(cases, f64, side).main = side == 32 || side == 160;
  cases.show_ladder_on({"f64/7pt32", "f64/7pt160"});
}

}  // namespace lanewise::bench
