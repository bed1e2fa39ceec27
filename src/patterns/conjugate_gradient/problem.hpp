// A linear system, as the variants get it, and the steps that each of them supplies to the solver.
//
// For a Hermitian matrix every scalar of the method is real, and the real part of p^H q is the dot product of p and q
// seen as real vectors of twice the length. So no variant knows about complex numbers.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstddef>
#include <cstdint>

#include "patterns/conjugate_gradient/recurrence.hpp"
#include "patterns/sparse/form.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::conjugate_gradient {

struct caller;

struct problem {
  dtype real_type = dtype::f32;
  int parts = 1;          ///< 2 if the items are complex.
  std::int64_t size = 0;  ///< In real numbers.
  const void* b = nullptr;
  void* x = nullptr;
  caller* from = nullptr;
  rung_options rung{};
};

/// Up to three numbers that a pass over the vectors gives.
struct totals {
  double first = 0;
  double second = 0;
  double largest = 0;

  LANEWISE_HOST_DEVICE friend totals operator+(const totals& a, const totals& b) {
    return {a.first + b.first, a.second + b.second, larger(a.largest, b.largest)};
  }
};

/// The solver's own memory. Each vector is aligned, and padded with zeros to a multiple of 16 bytes.
template <class Real>
struct vectors {
  std::int64_t size;
  Real* residual;          ///< r
  Real* direction;         ///< p
  Real* product;           ///< q = a p
  Real* correction;        ///< What is to be added to x.
  Real* inverse_diagonal;  ///< Null without Jacobi.
  totals* partials;        ///< `steps::partials` of them.
  unsigned* arrivals;      ///< Zero between kernels.
  recurrence* scalars;

  template <class Other>
  vectors<Other> as() const {
    return {size,
            static_cast<Other*>(residual),
            static_cast<Other*>(direction),
            static_cast<Other*>(product),
            static_cast<Other*>(correction),
            static_cast<Other*>(inverse_diagonal),
            partials,
            arrivals,
            scalars};
  }
};

using any_vectors = vectors<void>;

/// Calls `function(vectors<Real>)`.
template <class Function>
auto with_reals(const problem& job, const any_vectors& memory, const Function& function) {
  if (job.real_type == dtype::f32) return function(memory.as<float>());
  return function(memory.as<double>());
}

struct chore;

struct steps {
  std::int64_t partials;
  /// One pass of the work before and after the iterations. It waits only if the chore `has_totals`.
  totals (*do_chore)(const call&, const problem&, const any_vectors&, const chore&);
  /// Writes a CSR matrix's diagonal as a vector of its own type, but for the imaginary parts.
  void (*find_diagonal)(const call&, const sparse_form&, void* diagonal);
  /// Iterates for as long as the recurrence is `running`.
  void (*iterate)(const call&, const problem&, const any_vectors&, recurrence&);
};

// solver.cpp

/// The whole solve: checks on the matrix, the iterations, and the verdict.
void solve(call& run, const problem& job, const steps& own);

/// Enqueues product = a direction.
void multiply(const problem& job, const any_vectors& memory);

/// Tells the caller's monitor how far the solve is.
void announce(const problem& job, const recurrence& state);

/// Copies from the device to the host, and waits.
void fetch(const call& run, const void* from, void* to, std::size_t bytes);

}  // namespace lanewise::patterns::conjugate_gradient
