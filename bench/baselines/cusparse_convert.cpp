// cuSPARSE's way from COO to CSR: sort the indices with their positions, gather the values, and compress the rows. Its
// sort works in place, so the indices are copied first.
#include <cuda_runtime_api.h>

#include "bench/baselines/convert_sparse_request.hpp"
#include "bench/baselines/cusparse.hpp"

namespace lanewise::bench {
namespace {

void gather_values(cusparseHandle_t handle, const convert_sparse_request& job, int* order) {
  const cudaDataType_t type = cuda_type_of(job.value_type);
  cusparseConstDnVecDescr_t from = nullptr;
  cusparseSpVecDescr_t to = nullptr;
  check(cusparseCreateConstDnVec(&from, job.entries, job.values, type));
  check(cusparseCreateSpVec(&to, job.entries, job.entries, order, job.values_out, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, type));
  check(cusparseGather(handle, from, to));
  check(cusparseDestroySpVec(to));
  check(cusparseDestroyDnVec(from));
}

}  // namespace

const char* lanewise_baseline_convert_sparse(baseline_setting* run, const convert_sparse_request* job) try {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) check(cusparseCreate(&handle));
  check(cusparseSetStream(handle, run->stream));
  const std::size_t bytes = job->entries * sizeof(int);
  const std::size_t pitch = (job->entries + std::size_t{63}) / 64 * 64;  // In items, to keep 256-byte alignment.
  if (run->scratch == nullptr) {
    check(cusparseXcoosort_bufferSizeExt(handle, job->rows, job->columns, job->entries, job->row_indices,
                                         job->column_indices, &run->scratch_bytes));
    run->scratch_bytes += 2 * pitch * sizeof(int);
    return nullptr;
  }
  auto* rows = static_cast<int*>(run->scratch);
  int* order = rows + pitch;
  const auto copy = [&](const int* from, int* to) {
    if (cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, run->stream) == cudaSuccess) return;
    throw failure{CUSPARSE_STATUS_EXECUTION_FAILED};
  };
  copy(job->row_indices, rows);
  copy(job->column_indices, job->columns_out);
  copy(job->positions, order);
  check(cusparseXcoosortByRow(handle, job->rows, job->columns, job->entries, rows, job->columns_out, order,
                              order + pitch));
  gather_values(handle, *job, order);
  check(cusparseXcoo2csr(handle, rows, job->entries, job->rows, job->offsets_out, CUSPARSE_INDEX_BASE_ZERO));
  return nullptr;
} catch (const failure& fault) {
  return cusparseGetErrorString(fault.status);
}

}  // namespace lanewise::bench
