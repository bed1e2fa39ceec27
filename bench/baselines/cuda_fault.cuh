#pragma once

#include <cuda_runtime_api.h>

namespace lanewise::bench {

/// What a baseline returns for this status.
inline const char* fault_of(cudaError_t status) { return status == cudaSuccess ? nullptr : cudaGetErrorString(status); }

}  // namespace lanewise::bench
