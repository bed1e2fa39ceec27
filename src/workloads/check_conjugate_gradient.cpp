#include "workloads/check_conjugate_gradient.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "patterns/conjugate_gradient/defaults.hpp"
#include "patterns/sparse/storage.hpp"
#include "patterns/spmv/typed_form.hpp"
#include "runtime/message.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;
using fine = patterns::complex_value<long double>;

template <class T>
fine widened(const T& value) {
  if constexpr (patterns::is_complex_value<T>) {
    return {value.real, value.imaginary};
  } else {
    return {value, 0};
  }
}

long double squared(const fine& value) { return value.real * value.real + value.imaginary * value.imaginary; }

/// At least the modulus.
long double size_of_term(const fine& value) { return std::abs(value.real) + std::abs(value.imaginary); }

struct row_sums {
  long double b = 0;
  long double residual = 0;
  long double slack = 0;
};

/// The sums of squares over some rows of a CSR matrix.
template <class T, class Index>
row_sums sum_rows(const patterns::spmv::typed_form<T, Index>& a, const T* b, const T* x, std::int64_t first,
                  std::int64_t count) {
  row_sums sums;
  for (std::int64_t row = first; row < first + count; ++row) {
    fine left = widened(b[row]);
    long double magnitude = size_of_term(left);
    for (std::int64_t at = a.offsets[row]; at < a.offsets[row + 1]; ++at) {
      const fine term = widened(a.values[at]) * widened(x[a.column_indices[at]]);
      left = left - term;
      magnitude += size_of_term(term);
    }
    const long double slack = magnitude * (a.offsets[row + 1] - a.offsets[row] + 3);
    sums.b += squared(widened(b[row]));
    sums.residual += squared(left);
    sums.slack += slack * slack;
  }
  return sums;
}

}  // namespace

relative_residual residual_of(const sparse_matrix& a, const any_const_view& b, const any_const_view& x) {
  const sparse_matrix csr =
      a.format() == sparse_format::csr ? a : convert_sparse(context::cpu(), a, sparse_format::csr);
  std::vector<row_sums> pieces(detail::divide_up(a.rows(), chunk));
  patterns::spmv::with_typed_form(
      csr.storage().form, [&]<class T, class Index>(const patterns::spmv::typed_form<T, Index>& form) {
        for_pieces(a.rows(), chunk, [&](std::int64_t first, std::int64_t count) {
          pieces[first / chunk] =
              sum_rows(form, static_cast<const T*>(b.data()), static_cast<const T*>(x.data()), first, count);
        });
      });
  row_sums all;
  for (const row_sums& piece : pieces) all = {all.b + piece.b, all.residual + piece.residual, all.slack + piece.slack};
  if (all.b == 0) return {all.residual > 0 ? std::numeric_limits<double>::infinity() : 0, 0};
  const double unit = patterns::conjugate_gradient::is_single(a.value_type()) ? 0x1p-24 : 0x1p-53;
  return {static_cast<double>(std::sqrt(all.residual / all.b)),
          unit * static_cast<double>(std::sqrt(all.slack / all.b))};
}

verdict check_conjugate_gradient(const sparse_matrix& a, const any_const_view& b, const any_const_view& x,
                                 const solve_report& report, const conjugate_gradient_options& options) {
  const relative_residual found = residual_of(a, b, x);
  if (report.status == solve_status::not_finite && std::isnan(report.residual)) return {};
  const double error = std::abs(found.value - report.residual);
  const auto wrong = [&](const auto&... words) { return verdict{false, error, message(words...)}; };
  // The second term is for the rounding of the sums of squares.
  if (!(error <= found.slack + 1e-6 * report.residual)) {
    return wrong("the residual is ", found.value, " but the report says ", report.residual);
  }
  const double tolerance = patterns::conjugate_gradient::tolerance_of(options, b.type());
  const std::int64_t limit = patterns::conjugate_gradient::max_iterations_of(options, b.size());
  const bool short_of_it = report.status == solve_status::iteration_limit || report.status == solve_status::stalled;
  if (report.residual <= tolerance ? short_of_it : report.converged()) {
    return wrong("the status is ", name_of(report.status), " with a residual of ", report.residual,
                 " and a tolerance of ", tolerance);
  }
  if (report.iterations > limit || (report.status == solve_status::iteration_limit && report.iterations < limit)) {
    return wrong("the status is ", name_of(report.status), " after ", report.iterations, " of ", limit, " iterations");
  }
  return {true, error};
}

}  // namespace lanewise::workloads
