// For kernels that give each thread one item of a list that may be longer than 2^32.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>

namespace lanewise::patterns::inline LANEWISE_BACKEND {

__device__ inline std::int64_t thread_in_grid() { return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
