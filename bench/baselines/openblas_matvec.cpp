// OpenBLAS's gemv.
#include <cblas.h>

#include "bench/baselines/matvec_request.hpp"

namespace lanewise::bench {
namespace {

template <class T, class Gemv>
void multiply(const matvec_request& job, Gemv gemv) {
  for (std::int64_t batch = 0; batch < job.batches; ++batch) {
    gemv(job.column_major ? CblasColMajor : CblasRowMajor, CblasNoTrans, job.m, job.k, 1,
         static_cast<const T*>(job.a) + batch * job.m * job.k, job.column_major ? job.m : job.k,
         static_cast<const T*>(job.x) + batch * job.k, 1, 0, static_cast<T*>(job.y) + batch * job.m, 1);
  }
}

}  // namespace

const char* lanewise_baseline_matvec(baseline_setting* run, const matvec_request* job) {
  if (job->type != dtype::f32 && job->type != dtype::f64) return types_not_built;
  if (run->scratch == nullptr) {
    openblas_set_num_threads(run->threads);
  } else if (job->type == dtype::f32) {
    multiply<float>(*job, cblas_sgemv);
  } else {
    multiply<double>(*job, cblas_dgemv);
  }
  return nullptr;
}

}  // namespace lanewise::bench
