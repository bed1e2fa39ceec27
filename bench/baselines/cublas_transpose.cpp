// cuBLAS's transpose is geam: c = alpha op(a) + beta b, where b is not read if beta is 0.
#include "bench/baselines/cublas.hpp"
#include "bench/baselines/transpose_request.hpp"

namespace lanewise::bench {
namespace {

template <class T, class Geam>
cublasStatus_t transpose_with(Geam geam, cublasHandle_t handle, const transpose_request& job) {
  constexpr T one{1};
  constexpr T zero{};
  auto* const out = static_cast<T*>(job.out);
  return geam(handle, CUBLAS_OP_T, CUBLAS_OP_N, job.rows, job.columns, &one, static_cast<const T*>(job.in), job.columns,
              &zero, out, job.rows, out, job.rows);
}

}  // namespace

const char* lanewise_baseline_transpose(baseline_setting* run, const transpose_request* job) {
  return with_cublas(*run, [job](cublasHandle_t handle) {
    return job->type == dtype::f32 ? transpose_with<float>(cublasSgeam, handle, *job)
                                   : transpose_with<double>(cublasDgeam, handle, *job);
  });
}

}  // namespace lanewise::bench
