// Conjugate gradient on a sparse matrix: its product is the operator.
#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>
#include <lanewise/spmv.hpp>

#include "patterns/conjugate_gradient/api.hpp"
#include "patterns/sparse/storage.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::conjugate_gradient {
namespace {

/// Checks the call, and returns the matrix as CSR, with its product planned.
sparse_matrix checked_csr(const context& ctx, const sparse_matrix& a, const any_const_view& b, const any_view& x,
                          const conjugate_gradient_options& options) {
  check_same_device(ctx, operation, "a", a.storage().owner);
  if (a.rows() != a.columns()) {
    throw value_error(message(operation, ": the matrix is ", a.rows(), " x ", a.columns(), "; it must be square"));
  }
  if (b.type() != a.value_type()) {
    throw type_error(message(operation, ": b is ", b.type(), " but the matrix is ", a.value_type(), "; convert b to ",
                             a.value_type()));
  }
  if (b.rank() != 1 || b.size() != a.rows()) {
    throw value_error(message(operation, ": b has shape ", b.extents(), " but the matrix is ", a.rows(), " x ",
                              a.columns(), "; it must be a vector of ", a.rows(), " items"));
  }
  check_call(ctx, b, x, options);
  const sparse_arrays& held = a.arrays();
  for (const any_const_view* array : {&held.offsets, &held.row_indices, &held.column_indices, &held.values}) {
    check_disjoint(operation, {"a", *array}, {"x", x});
    check_workspace(operation, options.workspace, {{"a", *array}});
  }
  plan_spmv(ctx, a);
  return a.storage().as_csr.value_or(a);
}

class matrix_solve {
 public:
  matrix_solve(const context& ctx, const sparse_matrix& a, const any_const_view& b, const any_view& x,
               const conjugate_gradient_options& options)
      : csr_(checked_csr(ctx, a, b, x, options)),
        serial_(options.variant == "reference"),
        product_options_{.variant = serial_ ? "reference" : ""},
        product_([this, &ctx, &a](const any_const_view& from, const any_view& to) {
          spmv(ctx, serial_ ? csr_ : a, from, to, product_options_);
        }),
        solve_(ctx, product_, &csr_.storage().form, b, x, options),
        product_bytes_(spmv_workspace_bytes(ctx, serial_ ? csr_ : a, b, x, product_options_)) {}

  std::size_t workspace_bytes() const { return product_bytes_ + solve_.workspace_bytes(); }

  solve_report execute(const view<std::byte>& workspace) {
    if (workspace.data() == nullptr) return solve_.execute({});
    check_dense(operation, {"workspace", workspace});
    if (static_cast<std::size_t>(workspace.size()) < workspace_bytes()) {
      throw value_error(
          message(operation, ": workspace has ", workspace.size(), " bytes; this call needs ", workspace_bytes()));
    }
    const auto front = static_cast<std::int64_t>(product_bytes_);
    product_options_.workspace = {workspace.data(), front};
    return solve_.execute({workspace.data() + front, workspace.size() - front});
  }

 private:
  sparse_matrix csr_;
  bool serial_;
  spmv_options product_options_;
  linear_operator product_;
  planned_solve solve_;
  std::size_t product_bytes_;
};

}  // namespace
}  // namespace lanewise::patterns::conjugate_gradient

namespace lanewise {

solve_report conjugate_gradient(const context& ctx, const sparse_matrix& a, const any_const_view& b, const any_view& x,
                                const conjugate_gradient_options& options) {
  return patterns::conjugate_gradient::matrix_solve(ctx, a, b, x, options).execute(options.workspace);
}

std::size_t conjugate_gradient_workspace_bytes(const context& ctx, const sparse_matrix& a, const any_const_view& b,
                                               const any_view& x, const conjugate_gradient_options& options) {
  return patterns::conjugate_gradient::matrix_solve(ctx, a, b, x, options).workspace_bytes();
}

}  // namespace lanewise
