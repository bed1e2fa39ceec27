// Eigen's product of a row-major sparse matrix and a vector: the one that it shares among OpenMP threads.
#include <Eigen/SparseCore>

#include <complex>
#include <string>

#include "bench/baselines/spmv_request.hpp"

namespace lanewise::bench {
namespace {

template <class T>
void multiply(const spmv_request& job) {
  using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, int>> a(
      job.rows, job.columns, job.entries, static_cast<const int*>(job.offsets),
      static_cast<const int*>(job.column_indices), static_cast<const T*>(job.values));
  const Eigen::Map<const vector> x(static_cast<const T*>(job.x), job.columns);
  Eigen::Map<vector> y(static_cast<T*>(job.y), job.rows);
  if (job.beta == 0) {
    y.noalias() = a * x;
    return;
  }
  if (job.beta != 1) y *= static_cast<typename vector::RealScalar>(job.beta);
  y.noalias() += a * x;
}

}  // namespace

const char* lanewise_baseline_version() {
  static const std::string version = "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." +
                                     std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
  return version.c_str();
}

const char* lanewise_baseline_spmv(baseline_setting* run, const spmv_request* job) {
  if (job->index_type != dtype::i32 || job->value_type == dtype::c64) return types_not_built;
  if (run->scratch == nullptr) {
    Eigen::setNbThreads(run->threads);
  } else if (job->value_type == dtype::f32) {
    multiply<float>(*job);
  } else if (job->value_type == dtype::f64) {
    multiply<double>(*job);
  } else {
    multiply<std::complex<double>>(*job);
  }
  return nullptr;
}

}  // namespace lanewise::bench
