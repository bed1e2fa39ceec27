// The cases of the sparse matrix-vector product. A case's size is about its number of entries.
#include <lanewise/error.hpp>
#include <lanewise/spmv.hpp>

#include <bit>
#include <chrono>
#include <cmath>
#include <memory>

#include "bench/baselines/spmv_request.hpp"
#include "bench/cases.hpp"
#include "bench/timing.hpp"
#include "patterns/spmv/rung_formats.hpp"
#include "runtime/message.hpp"
#include "workloads/check_spmv.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::bench {
namespace {

using detail::message;
using workloads::csr_arrays;
using workloads::matrix_types;

/// One of a family of matrices. Tests ask `make` for fewer entries than it has.
struct matrix_kind {
  std::string family;
  int number;  ///< The side of its grid, or else the power of two that is its number of rows.
  std::int64_t entries;
  std::function<csr_arrays(std::int64_t entries, const matrix_types&)> make;
  std::string suffix{};
};

matrix_kind grid(int points, int side) {
  return {message(points, "pt"), side, std::int64_t{points} * side * side * side,
          [=](std::int64_t entries, const matrix_types& types) {
            const std::int64_t extent = std::llround(std::cbrt(entries / points));
            csr_arrays matrix = workloads::laplacian({extent, extent, extent}, points, types);
            matrix.values = workloads::generate_values(types.value, matrix.entries(), 3);
            return matrix;
          }};
}

matrix_kind rmat(int scale, bool scrambled = true) {
  constexpr int edge_factor = 16;
  return {"rmat", scale, std::int64_t{edge_factor} << scale,
          [=](std::int64_t entries, const matrix_types& types) {
            const int own_scale = std::countr_zero(static_cast<std::uint64_t>(entries / edge_factor));
            return workloads::rmat_matrix(own_scale, edge_factor, scrambled, types);
          },
          scrambled ? "" : "_unscrambled"};
}

matrix_kind uniform(const char* family, int power, std::int64_t row_length) {
  return {family, power, row_length << power, [=](std::int64_t entries, const matrix_types& types) {
            const std::int64_t rows = entries / row_length;
            return workloads::uniform_matrix(rows, std::max(rows, 16 * row_length), row_length, types);
          }};
}

matrix_kind giant_rows(int power) {
  return {"giant_rows", power, std::int64_t{8} << power, [](std::int64_t entries, const matrix_types& types) {
            return workloads::giant_rows_matrix(entries / 8, 8, types);
          }};
}

matrix_kind mostly_empty(int power) {
  return {"mostly_empty", power, std::int64_t{1} << (power - 1), [](std::int64_t entries, const matrix_types& types) {
            return workloads::mostly_empty_matrix(2 * entries, types);
          }};
}

/// A matrix on the host and on the device, and in the format of the rung that ran last.
class placed_matrix {
 public:
  placed_matrix(const workbench& bench, csr_arrays made)
      : context_(bench.ctx()),
        arrays_(std::move(made)),
        host_(arrays_.borrowed()),
        device_(bench.on_gpu() ? arrays_.on(context_) : host_) {}

  const sparse_matrix& host() const { return host_; }
  const sparse_matrix& device() const { return device_; }

  const sparse_matrix& for_variant(std::string_view variant) try {
    const sparse_format format = patterns::spmv::format_for(variant).value_or(sparse_format::csr);
    if (format == sparse_format::csr) return device_;
    if (!converted_ || converted_->format() != format) converted_ = convert_sparse(context_, device_, format);
    return *converted_;
  } catch (const memory_error& shortage) {
    throw unsupported_error(shortage.what());  // Only this rung is left out, and not the whole case.
  }

  /// The first plan of all also loads the kernels, so the one that is timed is a second, for the same arrays.
  double time_plan() const {
    plan_spmv(context_, device_);
    const sparse_arrays& held = device_.arrays();
    const auto again = sparse_matrix::from_csr(context_, device_.rows(), device_.columns(), held.offsets,
                                               held.column_indices, held.values, {.borrow = true});
    const auto start = std::chrono::steady_clock::now();
    plan_spmv(context_, again);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  context context_;
  csr_arrays arrays_;
  sparse_matrix host_;
  sparse_matrix device_;
  std::optional<sparse_matrix> converted_;
};

rival faster_of_cusparse(workbench& bench, spmv_request request, const std::function<workloads::verdict()>& check) {
  rival first = vendor_rival(bench, "cusparse", request, check, "CSR_ALG1");
  request.second_algorithm = true;
  rival second = vendor_rival(bench, "cusparse", request, check, "CSR_ALG2");
  if (!first.run || !second.run) return first.run ? first : second;
  const timed_call sides[] = {first.run, second.run};
  const timings times = time_in_turns(stopwatch_for(bench.ctx()), sides, {20, 7, 51, 3, 0});
  return times.median_ms[0] <= times.median_ms[1] ? first : second;
}

contest spmv_contest(workbench& bench, csr_arrays made, double beta) {
  const context& ctx = bench.ctx();
  const auto matrix = std::make_shared<placed_matrix>(bench, std::move(made));
  const sparse_matrix& a = matrix->device();
  const dtype type = a.value_type();
  const input x = bench.given(workloads::generate_values(type, a.columns()).view());
  const input before = beta == 0 ? input{} : bench.given(workloads::generate_values(type, a.rows(), 2).view());
  const output y = beta == 0 ? bench.result(type, {a.rows()}) : bench.overwritten(before, {a.rows()});

  const auto run = [=](std::string_view variant) {
    spmv(ctx, matrix->for_variant(variant), x.device, y.device, {.beta = beta, .variant = variant});
  };
  const auto check = [=](std::string_view variant) {
    return workloads::check_spmv(matrix->host(), x.host, before.host, y.fetch(ctx), {.beta = beta, .variant = variant});
  };
  const auto check_baseline = [=] { return check("reference"); };  // It may add a row in any order.
  const spmv_request request{type,
                             a.index_type(),
                             a.rows(),
                             a.columns(),
                             a.entries(),
                             a.arrays().offsets.data(),
                             a.arrays().column_indices.data(),
                             a.arrays().values.data(),
                             x.device.data(),
                             y.device.data(),
                             beta};
  const std::int64_t values = a.entries() + a.columns() + a.rows() * (beta == 0 ? 1 : 2);
  return {.bytes = values * size_of(type) + (a.entries() + a.rows() + 1) * size_of(a.index_type()),
          .run = run,
          .check = check,
          .baseline = bench.on_gpu() ? faster_of_cusparse(bench, request, check_baseline)
                                     : vendor_rival(bench, "eigen", request, check_baseline),
          .plan_ms = matrix->time_plan()};
}

benchmark& add_case(case_list& cases, const matrix_kind& kind, const matrix_types& types, double beta = 0) {
  benchmark& added = cases.add("", 0, "", [=](workbench& bench, std::int64_t entries) {
    return spmv_contest(bench, kind.make(entries, types), beta);
  });
  added.name = message(cases.on_gpu() ? "" : "cpu/", "spmv/", name_of(types.value), '/', kind.family, kind.number,
                       kind.suffix, types.index == dtype::i64 ? "/i64" : "", beta != 0 ? "/beta" : "");
  added.size = kind.entries;
  return added;
}

/// A sweep over sizes. With a bar, the last is a main case.
void add_series(case_list& cases, dtype type, std::initializer_list<matrix_kind> kinds, target aim = {}) {
  for (const matrix_kind& kind : kinds) {
    benchmark& added = add_case(cases, kind, {type});
    added.series = added.name.substr(0, added.name.rfind('/') + 1) + kind.family;
    added.main = aim.bar > 0 && &kind == kinds.end() - 1;
    if (added.main) added.aim = aim;
  }
}

}  // namespace

void add_spmv_cases(case_list& cases) {
  using enum dtype;
  if (!cases.on_gpu()) {
    add_series(cases, f64, {grid(7, 8), grid(7, 32), grid(7, 64), grid(7, 128)}, {1, 1.3});
    add_series(cases, f64, {rmat(10), rmat(14), rmat(20)});
    for (const dtype type : {f32, c128}) add_case(cases, grid(7, 128), {type});
    for (const matrix_kind& kind :
         {grid(27, 80), uniform("uniform", 20, 8), uniform("long_rows", 12, 2048), giant_rows(20), mostly_empty(22)}) {
      add_case(cases, kind, {f64});
    }
    add_case(cases, grid(7, 128), {f64}, 1);
    return;
  }
  add_series(cases, f32, {grid(7, 8), grid(7, 32), grid(7, 64), grid(7, 101), grid(7, 160), grid(7, 256)}, {1.05, 1.5});
  add_series(cases, f32, {rmat(10), rmat(14), rmat(18), rmat(20), rmat(22)}, {1, 1.5});
  for (const matrix_kind& kind : {rmat(22, false), grid(27, 128), uniform("uniform", 21, 16),
                                  uniform("long_rows", 14, 2048), giant_rows(22), mostly_empty(24)}) {
    add_case(cases, kind, {f32});
  }
  for (const matrix_types& types : {matrix_types{f64}, {c64}, {c128}, {f32, i64}}) {
    add_case(cases, grid(7, 160), types);
    add_case(cases, rmat(20), types);
  }
  add_case(cases, grid(7, 160), {f32}, 0.5);
  cases.show_ladder_on({"f32/7pt256", "f32/rmat22"});
}

}  // namespace lanewise::bench
