// Sparse matrices, their conversions and their products.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <lanewise/sparse.hpp>
#include <lanewise/spmv.hpp>

#include "patterns/spmv/rung_formats.hpp"
#include "running.hpp"

namespace lanewise::python {
namespace {

using matrix_shape = std::pair<std::int64_t, std::int64_t>;

/// `format` is COO, CSR or CSC, and the arrays are those that its constructor takes.
sparse_matrix make_matrix(const place& where, sparse_format format, matrix_shape extents, const operand& first,
                          const operand& second, const operand& values, bool borrow) {
  const auto make = format == sparse_format::coo   ? sparse_matrix::from_coo
                    : format == sparse_format::csr ? sparse_matrix::from_csr
                                                   : sparse_matrix::from_csc;
  return run_in_steps(where, [&](const context& ctx, const without_gil& /*unlocked*/) {
    return make(ctx, extents.first, extents.second, first.items, second.items, values.items, {.borrow = borrow});
  });
}

/// Those that its format has. They last as long as the matrix.
std::map<std::string, operand> arrays_of(const sparse_matrix& matrix, const place& where) {
  const sparse_arrays& arrays = matrix.arrays();
  std::map<std::string, operand> found;
  for (const auto& [name, items] : {std::pair("offsets", arrays.offsets),
                                    {"row_indices", arrays.row_indices},
                                    {"column_indices", arrays.column_indices},
                                    {"values", arrays.values},
                                    {"ell_columns", arrays.ell_columns},
                                    {"ell_values", arrays.ell_values},
                                    {"row_order", arrays.row_order}}) {
    if (items.given()) found.emplace(name, operand_of(items, where));
  }
  return found;
}

sparse_matrix converted(const sparse_matrix& matrix, const place& where, sparse_format format,
                        std::optional<std::int64_t> ell_width, std::optional<int> index_bits, bool transpose,
                        const rung& chosen) {
  auto options = with_rung(convert_sparse_options{.ell_width = ell_width, .transpose = transpose}, chosen);
  if (index_bits) options.index_type = index_bits == 32 ? dtype::i32 : dtype::i64;
  return run_in_steps(where, [&](const context& ctx, const without_gil& /*unlocked*/) {
    return convert_sparse(ctx, matrix, format, options);
  });
}

any_view row_of(const any_view& dense, std::int64_t row) {
  const std::int64_t length = dense.extents()[1];
  return {static_cast<std::byte*>(dense.data()) + row * length * size_of(dense.type()), dense.type(), length};
}

/// `x` and `y` are dense: one vector each, or a vector in each row.
void multiply(const sparse_matrix& a, const operand& x, const operand& y, std::complex<double> alpha,
              std::complex<double> beta, const rung& chosen, const lender& lend) {
  const auto options = with_rung(spmv_options{.alpha = alpha, .beta = beta}, chosen);
  if (x.items.rank() == 1) {
    return run_beside(y, lend, [&](const context& ctx) { spmv(ctx, a, x.items, y.items, options); });
  }
  for (std::int64_t row = 0; row < x.items.extents()[0]; ++row) {
    run_beside(y, lend, [&](const context& ctx) { spmv(ctx, a, row_of(x.items, row), row_of(y.items, row), options); });
  }
}

}  // namespace

void bind_sparse(nb::module_& module) {
  nb::enum_<sparse_format>(module, "SparseFormat")
      .value("coo", sparse_format::coo)
      .value("csr", sparse_format::csr)
      .value("csc", sparse_format::csc)
      .value("ell", sparse_format::ell)
      .value("hybrid", sparse_format::hybrid)
      .value("jds", sparse_format::jds);

  nb::class_<sparse_matrix>(module, "Matrix")
      .def_prop_ro("shape", [](const sparse_matrix& a) { return matrix_shape(a.rows(), a.columns()); })
      .def_prop_ro("entries", &sparse_matrix::entries)
      .def_prop_ro("format", &sparse_matrix::format)
      .def_prop_ro("index_bits", [](const sparse_matrix& a) { return 8 * size_of(a.index_type()); })
      .def("arrays", arrays_of)
      .def("converted", converted)
      .def("plan", [](const sparse_matrix& a, const place& where) {
        run_in_steps(where, [&](const context& ctx, const without_gil& /*unlocked*/) { plan_spmv(ctx, a); });
      });

  module.def("make_matrix", make_matrix);
  module.def("spmv", multiply);
  module.def("format_for", patterns::spmv::format_for);
}

}  // namespace lanewise::python
