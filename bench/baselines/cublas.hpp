// What the files of the cuBLAS module share. Every cublas*.cpp here is built into it.
#pragma once

#include <cublas_v2.h>

#include <functional>

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// The body of a baseline: asks for a workspace on the first call, and later calls `work` with a handle that has that
/// workspace and the stream. The handle uses no TF32 for f32, and makes no sum in 16 bits.
const char* with_cublas(baseline_setting& run, const std::function<cublasStatus_t(cublasHandle_t)>& work);

/// Of f32, f64, f16 or bf16.
cudaDataType_t cuda_type_of(dtype type);

}  // namespace lanewise::bench
