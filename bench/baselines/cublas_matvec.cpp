// cuBLAS's gemv. For 16-bit floats it has only the batched form.
#include "bench/baselines/cublas.hpp"
#include "bench/baselines/matvec_request.hpp"

namespace lanewise::bench {
namespace {

/// Its matrices are column-major, so a row-major one is the transpose of one of those.
template <class T, class Scale, class Batched, class Single = std::nullptr_t>
cublasStatus_t multiply(cublasHandle_t handle, const matvec_request& job, Batched batched, Single single = nullptr) {
  const Scale one = 1;
  const Scale zero = 0;
  const cublasOperation_t how = job.column_major ? CUBLAS_OP_N : CUBLAS_OP_T;
  const int rows = job.column_major ? job.m : job.k;
  const int columns = job.column_major ? job.k : job.m;
  const auto* a = static_cast<const T*>(job.a);
  const auto* x = static_cast<const T*>(job.x);
  auto* y = static_cast<T*>(job.y);
  if constexpr (!std::is_null_pointer_v<Single>) {
    if (job.batches == 1) return single(handle, how, rows, columns, &one, a, rows, x, 1, &zero, y, 1);
  }
  return batched(handle, how, rows, columns, &one, a, rows, std::int64_t{rows} * columns, x, 1, job.k, &zero, y, 1,
                 job.m, job.batches);
}

}  // namespace

const char* lanewise_baseline_matvec(baseline_setting* run, const matvec_request* job) {
  return with_cublas(*run, [job](cublasHandle_t handle) {
    switch (job->type) {
      case dtype::f16: return multiply<__half, float>(handle, *job, cublasHSHgemvStridedBatched);
      case dtype::bf16: return multiply<__nv_bfloat16, float>(handle, *job, cublasTSTgemvStridedBatched);
      case dtype::f32: return multiply<float, float>(handle, *job, cublasSgemvStridedBatched, cublasSgemv);
      default: return multiply<double, double>(handle, *job, cublasDgemvStridedBatched, cublasDgemv);
    }
  });
}

}  // namespace lanewise::bench
