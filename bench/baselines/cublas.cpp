// cuBLAS, called as its documentation advises, and its matrix multiply.
#include "bench/baselines/cublas.hpp"

#include <string>

#include "bench/baselines/matmul_request.hpp"

namespace lanewise::bench {
namespace {

constexpr std::size_t workspace_bytes = 32 << 20;  // What it advises for Hopper, and more than older GPUs need.

cublasStatus_t prepare(const baseline_setting& run, cublasHandle_t& ready) {
  static cublasHandle_t handle = nullptr;
  static baseline_setting last{};
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  if (handle == nullptr) status = cublasCreate(&handle);
  if (status == CUBLAS_STATUS_SUCCESS && (run.stream != last.stream || run.scratch != last.scratch)) {
    status = cublasSetStream(handle, run.stream);  // It forgets the workspace, so it comes first.
    if (status == CUBLAS_STATUS_SUCCESS) status = cublasSetWorkspace(handle, run.scratch, workspace_bytes);
    last = run;
  }
  ready = handle;
  return status;
}

cublasComputeType_t compute_type_of(const matmul_request& job) {
  if (job.in_type == dtype::f64) return CUBLAS_COMPUTE_64F;
  if (job.kept == precision::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  if (job.kept == precision::bf16) return CUBLAS_COMPUTE_32F_FAST_16BF;
  return job.kept == precision::f16 ? CUBLAS_COMPUTE_32F_FAST_16F : CUBLAS_COMPUTE_32F;
}

}  // namespace

const char* with_cublas(baseline_setting& run, const std::function<cublasStatus_t(cublasHandle_t)>& work) {
  run.scratch_bytes = workspace_bytes;
  if (run.scratch == nullptr) return nullptr;
  cublasHandle_t handle = nullptr;
  cublasStatus_t status = prepare(run, handle);
  if (status == CUBLAS_STATUS_SUCCESS) status = work(handle);
  return status == CUBLAS_STATUS_SUCCESS ? nullptr : cublasGetStatusString(status);
}

cudaDataType_t cuda_type_of(dtype type) {
  if (type == dtype::f16) return CUDA_R_16F;
  if (type == dtype::bf16) return CUDA_R_16BF;
  return type == dtype::f32 ? CUDA_R_32F : CUDA_R_64F;
}

const char* lanewise_baseline_version() {
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    cublasGetProperty(which, &number);
    return std::to_string(number);
  };
  static const std::string version =
      "cuBLAS " + part(MAJOR_VERSION) + "." + part(MINOR_VERSION) + "." + part(PATCH_LEVEL);
  return version.c_str();
}

// Its matrices are column-major, so it is asked for the transpose of c, with the operands exchanged.
const char* lanewise_baseline_matmul(baseline_setting* run, const matmul_request* job) {
  return with_cublas(*run, [job](cublasHandle_t handle) {
    static constexpr float narrow[] = {1, 0};
    static constexpr double wide[] = {1, 0};
    const void* alpha = job->in_type == dtype::f64 ? static_cast<const void*>(wide) : narrow;
    const void* beta = job->in_type == dtype::f64 ? static_cast<const void*>(wide + 1) : narrow + 1;
    const cublasOperation_t of_a = job->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t of_b = job->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cudaDataType_t in = cuda_type_of(job->in_type);
    const cudaDataType_t out = cuda_type_of(job->out_type);
    const long long m = job->m;
    const long long n = job->n;
    if (job->batches == 1) {
      return cublasGemmEx(handle, of_b, of_a, job->n, job->m, job->k, alpha, job->b, in, job->b_pitch(), job->a, in,
                          job->a_pitch(), beta, job->c, out, job->n, compute_type_of(*job), CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx(handle, of_b, of_a, job->n, job->m, job->k, alpha, job->b, in, job->b_pitch(),
                                      n * job->k, job->a, in, job->a_pitch(), m * job->k, beta, job->c, out, job->n,
                                      m * n, job->batches, compute_type_of(*job), CUBLAS_GEMM_DEFAULT);
  });
}

}  // namespace lanewise::bench
