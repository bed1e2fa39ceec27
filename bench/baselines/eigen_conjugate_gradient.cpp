// Eigen's ConjugateGradient, given both triangles of a row-major matrix: the form in which its product uses OpenMP.
#include <Eigen/IterativeLinearSolvers>

#include "bench/baselines/conjugate_gradient_request.hpp"

namespace lanewise::bench {
namespace {

template <class T>
void solve(const conjugate_gradient_request& job) {
  using matrix = Eigen::SparseMatrix<T, Eigen::RowMajor, int>;
  using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  const spmv_request& held = job.product;
  const Eigen::Map<const matrix> a(held.rows, held.columns, held.entries, static_cast<const int*>(held.offsets),
                                   static_cast<const int*>(held.column_indices), static_cast<const T*>(held.values));
  Eigen::ConjugateGradient<matrix, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(a);
  solver.setTolerance(0);
  solver.setMaxIterations(job.iterations);
  Eigen::Map<vector>(static_cast<T*>(job.x), held.rows) =
      solver.solve(Eigen::Map<const vector>(static_cast<const T*>(job.b), held.rows));
}

}  // namespace

const char* lanewise_baseline_conjugate_gradient(baseline_setting* run, const conjugate_gradient_request* job) {
  if (job->product.value_type != dtype::f64 || job->product.index_type != dtype::i32) return types_not_built;
  if (run->scratch == nullptr) {
    Eigen::setNbThreads(run->threads);
  } else {
    solve<double>(*job);
  }
  return nullptr;
}

}  // namespace lanewise::bench
