// Sparse matrix-vector product: y = alpha a x + beta y. See docs/spmv.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/sparse.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

/// A real or complex factor. A double or a std::complex converts to it unasked.
struct scalar {
  double real = 0;
  double imaginary = 0;

  constexpr scalar(double real_part = 0, double imaginary_part = 0) : real(real_part), imaginary(imaginary_part) {}

  template <complex_number T>
  constexpr scalar(const T& value) : real(value.real()), imaginary(value.imag()) {}
};

struct spmv_options {
  scalar alpha = 1;  ///< If it is 0, nothing in `a` or `x` shows in `y`, not even a NaN.
  scalar beta = 0;   ///< If it is 0, `y` is not read.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Makes the plan that the tuned product follows, unless the matrix has it already. A matrix that is not CSR keeps a
/// CSR copy with it. Waits.
void plan_spmv(const context& ctx, const sparse_matrix& a);

/// `x` and `y` are dense vectors of the matrix's value type, and do not overlap. The tuned variant takes any format,
/// and gives the same bits on every run. Its first product with a matrix calls `plan_spmv`, and so waits: call that
/// yourself before capturing a CUDA graph. Each rung takes one format, and those built on atomics may round differently
/// from run to run.
void spmv(const context& ctx, const sparse_matrix& a, const any_const_view& x, const any_view& y,
          const spmv_options& options = {});

/// The `.workspace` that the same call to `spmv` needs. It too makes the plan.
std::size_t spmv_workspace_bytes(const context& ctx, const sparse_matrix& a, const any_const_view& x, const any_view& y,
                                 const spmv_options& options = {});

}  // namespace lanewise
