// Operands as the tensor-core kernels read them.
#pragma once

#include <cstdint>

#include "patterns/matmul/problem.hpp"
#include "patterns/matmul/tuned/split.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

/// Planes of lines × k, where a line is a row of a or a column of b. One axis is dense. `data` and both strides, which
/// count items, fall on 16-byte boundaries.
struct operand {
  const void* data;
  std::int64_t lines;
  std::int64_t k;
  bool dense_in_k;
  std::int64_t pitch;
  std::int64_t plane_stride;
  std::int64_t planes;
  int planes_per_batch;  ///< 0 if the batches share the operand. Else 1, or 2 for a high and a low part.
};

struct operands {
  operand a;
  operand b;
};

/// Whether a kernel can read an operand that is dense along its lines. If not, it also gets whole packs of k.
enum class dense_axis : std::uint8_t { either, k };

/// Each operand where it lies if it can be read there, and else a copy in scratch. `type` is the operands' own, or is
/// f16 or bf16 for f32, or f32 for bf16.
operands prepare_operands(call& run, const problem& job, dtype type, dense_axis allowed);

/// Copies of f32 operands, dense in k and rounded to TF32.
operands tf32_operands(call& run, const problem& job);

/// Copies of f32 operands, scaled and in two parts. Fills in `state`.
operands split_operands(call& run, const problem& job, dense_axis allowed, split_state& state);

/// The type that a tensor core gets: f32 stands for TF32.
inline dtype narrow_type(const problem& job) {
  return job.kept == precision::f16 ? dtype::f16 : job.kept == precision::bf16 ? dtype::bf16 : job.in_type;
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
