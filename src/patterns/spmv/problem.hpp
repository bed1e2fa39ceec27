// A sparse matrix-vector product, as the variants get it.
#pragma once

#include <cstdint>

#include "patterns/sparse/form.hpp"
#include "patterns/sparse/values.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::spmv {

struct plan_keeper;

/// The matrix has a row at least. If alpha is 0, no variant may let `a` or `x` show in `y`.
struct problem {
  sparse_form a;  ///< CSR for the tuned variants. A row's entries may be in any order.
  const void* x = nullptr;
  void* y = nullptr;
  complex_value<double> alpha{1, 0};
  complex_value<double> beta{0, 0};
  const void* plan = nullptr;  ///< What the variant's `prepare` made for this matrix.
  rung_options rung{};
  /// Set for `prepare` alone, which has no vectors: where it leaves the plan.
  plan_keeper* keeper = nullptr;
};

/// Turns a row's sum into its item of y.
template <class T>
struct row_writer {
  T* y;
  T alpha;
  T beta;
  bool reads_sum;
  bool reads_y;

  static row_writer of(const problem& job) {
    return {static_cast<T*>(job.y), value_of<T>(job.alpha.real, job.alpha.imaginary),
            value_of<T>(job.beta.real, job.beta.imaginary), job.alpha.real != 0 || job.alpha.imaginary != 0,
            job.beta.real != 0 || job.beta.imaginary != 0};
  }

  LANEWISE_HOST_DEVICE void write(std::int64_t row, const T& sum) const {
    const T scaled = reads_sum ? alpha * sum : T{};
    y[row] = reads_y ? scaled + beta * y[row] : scaled;
  }
};

}  // namespace lanewise::patterns::spmv
