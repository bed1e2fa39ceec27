// What cuSPARSE's baselines share.
#pragma once

#include <cusparse.h>

#include <lanewise/dtype.hpp>

namespace lanewise::bench {

struct failure {
  cusparseStatus_t status;
};

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw failure{status};
}

inline cudaDataType_t cuda_type_of(dtype type) {
  if (type == dtype::f32) return CUDA_R_32F;
  if (type == dtype::f64) return CUDA_R_64F;
  return type == dtype::c64 ? CUDA_C_32F : CUDA_C_64F;
}

}  // namespace lanewise::bench
