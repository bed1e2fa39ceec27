// Conjugate gradient from cuSPARSE's product and cuBLAS's dot and axpy, in the fastest form that we know. The scalars
// stay on the device, the host never waits, and an iteration is one launch of a CUDA graph. cuBLAS has no one call for
// p = r + beta p, so that is a kernel here, and so are the divisions.
#include <cublas_v2.h>

#include <utility>

#include "bench/baselines/conjugate_gradient_request.hpp"

namespace lanewise::bench {
namespace {

constexpr std::size_t blas_bytes = 32 << 20;  // The workspace that cuBLAS advises for Hopper.
constexpr std::size_t scalar_bytes = 256;

struct failure {
  const char* reason;
};

void check(const char* fault) {
  if (fault != nullptr) throw failure{fault};
}

void check(cudaError_t status) { check(status == cudaSuccess ? nullptr : cudaGetErrorString(status)); }
void check(cublasStatus_t status) { check(status == CUBLAS_STATUS_SUCCESS ? nullptr : cublasGetStatusString(status)); }

template <class T>
struct scalars {
  T r_dot_r, old_r_dot_r, p_dot_q, alpha, minus_alpha;
};

template <class T>
__global__ void choose_alpha(scalars<T>* now) {
  now->alpha = now->r_dot_r / now->p_dot_q;
  now->minus_alpha = -now->alpha;
  now->old_r_dot_r = now->r_dot_r;
}

template <class T>
__global__ void next_direction(T* __restrict__ p, const T* __restrict__ r, const scalars<T>* now, int size) {
  const T beta = now->r_dot_r / now->old_r_dot_r;
  const int first = blockIdx.x * blockDim.x * 4 + threadIdx.x;
  T items[4] = {};
  for (int row = 0; row < 4; ++row) {
    if (const int i = first + row * blockDim.x; i < size) items[row] = r[i] + beta * p[i];
  }
  for (int row = 0; row < 4; ++row) {
    if (const int i = first + row * blockDim.x; i < size) p[i] = items[row];
  }
}

template <class T, class Dot, class Axpy>
void solve(const baseline_setting& run, const conjugate_gradient_request& job, cudaGraphExec_t& iteration, Dot dot,
           Axpy axpy) {
  static cublasHandle_t blas = nullptr;
  if (blas == nullptr) check(cublasCreate(&blas));
  auto* memory = static_cast<std::byte*>(run.scratch);
  check(cublasSetStream(blas, run.stream));
  check(cublasSetWorkspace(blas, memory, blas_bytes));
  check(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  auto* now = reinterpret_cast<scalars<T>*>(memory + blas_bytes);
  baseline_setting for_product{run.stream, run.threads, memory + blas_bytes + scalar_bytes,
                               run.scratch_bytes - blas_bytes - scalar_bytes};
  const auto size = static_cast<int>(job.product.rows);
  auto* x = static_cast<T*>(job.x);
  auto* r = static_cast<T*>(job.residual);
  auto* p = static_cast<T*>(const_cast<void*>(job.product.x));
  const auto* q = static_cast<const T*>(job.product.y);

  check(cudaMemsetAsync(x, 0, size * sizeof(T), run.stream));
  for (T* copy : {r, p}) check(cudaMemcpyAsync(copy, job.b, size * sizeof(T), cudaMemcpyDefault, run.stream));
  check(dot(blas, size, r, 1, r, 1, &now->r_dot_r));
  if (iteration == nullptr) {
    check(lanewise_baseline_spmv(&for_product, &job.product));  // The first product preprocesses the matrix.
    check(cudaStreamBeginCapture(run.stream, cudaStreamCaptureModeRelaxed));
    check(lanewise_baseline_spmv(&for_product, &job.product));
    check(dot(blas, size, p, 1, q, 1, &now->p_dot_q));
    choose_alpha<<<1, 1, 0, run.stream>>>(now);
    check(axpy(blas, size, &now->alpha, p, 1, x, 1));
    check(axpy(blas, size, &now->minus_alpha, q, 1, r, 1));
    check(dot(blas, size, r, 1, r, 1, &now->r_dot_r));
    next_direction<<<(size + 1023) / 1024, 256, 0, run.stream>>>(p, r, now, size);
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(run.stream, &graph));
    check(cudaGraphInstantiate(&iteration, graph));
    check(cudaGraphDestroy(graph));
  }
  for (int done = 0; done < job.iterations; ++done) check(cudaGraphLaunch(iteration, run.stream));
}

}  // namespace

const char* lanewise_baseline_conjugate_gradient(baseline_setting* run, const conjugate_gradient_request* job) try {
  static cudaGraphExec_t iterations[2] = {};
  cudaGraphExec_t& iteration = iterations[job->product.second_algorithm ? 1 : 0];
  const dtype type = job->product.value_type;
  if (type != dtype::f32 && type != dtype::f64) return types_not_built;
  if (run->scratch == nullptr) {
    if (iteration != nullptr) check(cudaGraphExecDestroy(std::exchange(iteration, nullptr)));
    check(lanewise_baseline_spmv(run, &job->product));
    run->scratch_bytes += blas_bytes + scalar_bytes;
  } else if (type == dtype::f32) {
    solve<float>(*run, *job, iteration, cublasSdot, cublasSaxpy);
  } else {
    solve<double>(*run, *job, iteration, cublasDdot, cublasDaxpy);
  }
  return nullptr;
} catch (const failure& fault) {
  return fault.reason;
}

}  // namespace lanewise::bench
