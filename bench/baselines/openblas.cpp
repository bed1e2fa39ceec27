// OpenBLAS, on as many threads as we have. Every openblas*.cpp here is built into its module.
#include <cblas.h>

#include <sstream>
#include <string>

#include "bench/baselines/matmul_request.hpp"

namespace lanewise::bench {
namespace {

template <class T, class Gemm>
void multiply(const matmul_request& job, Gemm gemm) {
  for (std::int64_t batch = 0; batch < job.batches; ++batch) {
    gemm(CblasRowMajor, job.transpose_a ? CblasTrans : CblasNoTrans, job.transpose_b ? CblasTrans : CblasNoTrans, job.m,
         job.n, job.k, 1, static_cast<const T*>(job.a) + batch * job.m * job.k, job.a_pitch(),
         static_cast<const T*>(job.b) + batch * job.k * job.n, job.b_pitch(), 0,
         static_cast<T*>(job.c) + batch * job.m * job.n, job.n);
  }
}

}  // namespace

// With the name of its kernels, since OPENBLAS_CORETYPE can hold it to those of an older CPU.
const char* lanewise_baseline_version() {
  static const std::string version = [] {
    std::string name;
    std::string number;
    std::istringstream(openblas_get_config()) >> name >> number;
    return name + " " + number + " " + openblas_get_corename();
  }();
  return version.c_str();
}

const char* lanewise_baseline_matmul(baseline_setting* run, const matmul_request* job) {
  if (job->in_type != dtype::f32 && job->in_type != dtype::f64) return types_not_built;
  if (run->scratch == nullptr) {
    openblas_set_num_threads(run->threads);
  } else if (job->in_type == dtype::f32) {
    multiply<float>(*job, cblas_sgemm);
  } else {
    multiply<double>(*job, cblas_dgemm);
  }
  return nullptr;
}

}  // namespace lanewise::bench
