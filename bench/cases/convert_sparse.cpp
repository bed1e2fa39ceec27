// The cases of sparse conversions, named by about how many entries there are. Our time includes allocating the result
// and freeing the one before; the baseline writes into arrays that it has.
#include <lanewise/sparse.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include "bench/baselines/convert_sparse_request.hpp"
#include "bench/cases.hpp"
#include "workloads/check_convert_sparse.hpp"
#include "workloads/matrices.hpp"
#include "workloads/random_words.hpp"

namespace lanewise::bench {
namespace {

using workloads::csr_arrays;
using workloads::verdict;

constexpr int row_length = 16;

enum class structure : std::uint8_t { rmat, uniform };

int bits_to_number(std::int64_t count) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

csr_arrays generated(structure kind, dtype type, std::int64_t size) {
  const std::int64_t rows = size / row_length;
  if (kind == structure::rmat) return workloads::rmat_matrix(bits_to_number(rows), row_length, true, {type});
  return workloads::uniform_matrix(rows, rows, row_length, {type});
}

/// Its check uses up the result, so a run that makes nothing cannot pass on the matrix of the run before.
contest conversion(const context& ctx, const sparse_matrix& given, sparse_format format, std::int64_t bytes) {
  const auto made = std::make_shared<std::optional<sparse_matrix>>();
  return {bytes,
          [=](std::string_view variant) {
            made->reset();
            *made = convert_sparse(ctx, given, format, {.variant = variant});
          },
          [=](std::string_view) -> verdict {
            const std::optional<sparse_matrix> result = std::exchange(*made, std::nullopt);
            if (!result) return {.passed = false, .fault = "no matrix was made"};
            return workloads::check_convert_sparse(workloads::matrix_on_host(given), workloads::matrix_on_host(*result),
                                                   format);
          }};
}

std::int64_t bytes_of(const csr_arrays& a) {
  return std::ssize(a.offsets.bytes()) + std::ssize(a.column_indices.bytes()) + std::ssize(a.values.bytes());
}

sparse_matrix as_coo(const context& ctx, const csr_arrays& a, bool shuffled) {
  const std::int64_t entries = a.entries();
  const int value_bytes = size_of(a.values.type());
  const workloads::permutation shuffle(1, bits_to_number(entries));
  std::vector<int> rows(entries);
  std::vector<int> columns(entries);
  array values(context::cpu(), a.values.type(), {entries});
  const std::span offsets = a.offsets.items<int>();
#pragma omp parallel for
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (std::int64_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      workloads::word place = shuffled ? shuffle(entry) : entry;
      while (place >= rows.size()) place = shuffle(place);  // Its cycle comes back among the entries.
      rows[place] = static_cast<int>(row);
      columns[place] = a.column_indices.items<int>()[entry];
      std::copy_n(&a.values.bytes()[entry * value_bytes], value_bytes, &values.bytes()[place * value_bytes]);
    }
  }
  return sparse_matrix::from_coo(ctx, a.rows, a.columns, rows, columns, values.view());
}

rival cusparse_rival(workbench& bench, const sparse_matrix& given) {
  const context& ctx = bench.ctx();
  std::vector<int> positions(given.entries());
  std::iota(positions.begin(), positions.end(), 0);
  const output offsets = bench.result(dtype::i32, {given.rows() + 1});
  const output columns = bench.result(dtype::i32, {given.entries()});
  const output values = bench.result(given.value_type(), {given.entries()});
  const auto ints = [](const any_const_view& items) { return static_cast<const int*>(items.data()); };
  const convert_sparse_request request{given.value_type(),
                                       static_cast<int>(given.rows()),
                                       static_cast<int>(given.columns()),
                                       static_cast<int>(given.entries()),
                                       ints(given.arrays().row_indices),
                                       ints(given.arrays().column_indices),
                                       given.arrays().values.data(),
                                       ints(bench.given(positions).device),
                                       static_cast<int*>(offsets.device.data()),
                                       static_cast<int*>(columns.device.data()),
                                       values.device.data()};
  const auto check = [=]() -> verdict {
    try {
      const sparse_matrix result =
          sparse_matrix::from_csr(context::cpu(), given.rows(), given.columns(), offsets.fetch(ctx), columns.fetch(ctx),
                                  values.fetch(ctx), {.borrow = true});
      return workloads::check_convert_sparse(workloads::matrix_on_host(given), result, sparse_format::csr);
    } catch (const value_error& invalid) {
      return {.passed = false, .fault = invalid.what()};
    }
  };
  return vendor_rival(bench, "cusparse", request, check, "coosort, gather and coo2csr");
}

contest from_coo(structure kind, dtype type, bool shuffled, workbench& bench, std::int64_t size) {
  const csr_arrays a = generated(kind, type, size);
  const sparse_matrix given = as_coo(bench.ctx(), a, shuffled);
  contest match = conversion(bench.ctx(), given, sparse_format::csr, a.entries() * (8 + size_of(type)) + bytes_of(a));
  // Entries that are in order need no sort, so it would be unfair to time one.
  const bool against_vendor = shuffled && bench.ctx().device().kind == device_kind::cuda;
  match.baseline = against_vendor ? cusparse_rival(bench, given) : copy_rival(bench, match.bytes);
  return match;
}

contest from_csr(structure kind, sparse_format format, workbench& bench, std::int64_t size) {
  const csr_arrays a = generated(kind, dtype::f32, size);
  const sparse_matrix given = convert_sparse(bench.ctx(), a.on(bench.ctx()), sparse_format::csr);
  contest match = conversion(bench.ctx(), given, format, 2 * bytes_of(a));
  match.baseline = copy_rival(bench, match.bytes);
  return match;
}

}  // namespace

void add_convert_sparse_cases(case_list& cases) {
  using enum dtype;
  using enum structure;
  const int power = cases.on_gpu() ? 24 : 22;
  cases.add_main("f32", {power}, "rmat", std::bind_front(from_coo, rmat, f32, true));
  cases.add("f64", power, "uniform", std::bind_front(from_coo, uniform, f64, true));
  cases.add("f32", power, "in_order", std::bind_front(from_coo, rmat, f32, false));
  cases.add("f32", power, "csr_to_csc", std::bind_front(from_csr, rmat, sparse_format::csc));
  cases.add("f32", power, "csr_to_ell", std::bind_front(from_csr, uniform, sparse_format::ell));
  cases.add("f32", power, "csr_to_hybrid", std::bind_front(from_csr, rmat, sparse_format::hybrid));
  cases.add("f32", power, "csr_to_jds", std::bind_front(from_csr, rmat, sparse_format::jds));
  cases.show_ladder_on({"f32/2^24/rmat"});
}

}  // namespace lanewise::bench
