// cuSPARSE's SpMV, with its descriptors made and its matrix preprocessed before any call is timed.
#include <complex>
#include <string>
#include <utility>

#include "bench/baselines/cusparse.hpp"
#include "bench/baselines/spmv_request.hpp"

namespace lanewise::bench {
namespace {

/// One algorithm on one matrix. A descriptor remembers the buffer that it was preprocessed into, so each has its own.
class product {
 public:
  /// Forgets the matrix before, and returns the bytes of buffer that this one needs.
  std::size_t describe(const spmv_request& job, cudaStream_t stream) {
    if (handle_ == nullptr) check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, stream));
    if (a_ != nullptr) check(cusparseDestroySpMat(std::exchange(a_, nullptr)));
    if (x_ != nullptr) check(cusparseDestroyDnVec(std::exchange(x_, nullptr)));
    if (y_ != nullptr) check(cusparseDestroyDnVec(std::exchange(y_, nullptr)));
    const cudaDataType_t type = cuda_type_of(job.value_type);
    const cusparseIndexType_t index = job.index_type == dtype::i32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    check(cusparseCreateConstCsr(&a_, job.rows, job.columns, job.entries, job.offsets, job.column_indices, job.values,
                                 index, index, CUSPARSE_INDEX_BASE_ZERO, type));
    check(cusparseCreateConstDnVec(&x_, job.columns, job.x, type));
    check(cusparseCreateDnVec(&y_, job.rows, job.y, type));
    preprocessed_ = false;
    std::size_t bytes = 0;
    step(cusparseSpMV_bufferSize, job, &bytes);
    return bytes;
  }

  void multiply(const spmv_request& job, void* buffer) {
    if (!std::exchange(preprocessed_, true)) step(cusparseSpMV_preprocess, job, buffer);
    step(cusparseSpMV, job, buffer);
  }

 private:
  /// The three steps differ only in their last argument.
  template <class Function>
  void step(Function function, const spmv_request& job, auto last) const {
    // A real factor is the first half of a complex one.
    const std::complex<float> narrow[] = {1, static_cast<float>(job.beta)};
    const std::complex<double> wide[] = {1, job.beta};
    const bool is_wide = job.value_type == dtype::f64 || job.value_type == dtype::c128;
    const auto factor = [&](int which) { return is_wide ? static_cast<const void*>(wide + which) : narrow + which; };
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, factor(0), a_, x_, factor(1), y_,
                   cuda_type_of(job.value_type), job.second_algorithm ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1,
                   last));
  }

  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t a_ = nullptr;
  cusparseConstDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  bool preprocessed_ = false;
};

}  // namespace

const char* lanewise_baseline_version() {
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    cusparseGetProperty(which, &number);
    return std::to_string(number);
  };
  static const std::string version =
      "cuSPARSE " + part(MAJOR_VERSION) + "." + part(MINOR_VERSION) + "." + part(PATCH_LEVEL);
  return version.c_str();
}

const char* lanewise_baseline_spmv(baseline_setting* run, const spmv_request* job) try {
  static product algorithms[2];
  product& chosen = algorithms[job->second_algorithm ? 1 : 0];
  if (run->scratch == nullptr) {
    run->scratch_bytes = chosen.describe(*job, run->stream);
  } else {
    chosen.multiply(*job, run->scratch);
  }
  return nullptr;
} catch (const failure& fault) {
  return cusparseGetErrorString(fault.status);
}

}  // namespace lanewise::bench
