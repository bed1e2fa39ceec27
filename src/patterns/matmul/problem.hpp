// A batch of matrix products, as the variants get it: c = alpha a b + beta c.
#pragma once

#include <lanewise/dtype.hpp>
#include <lanewise/precision.hpp>

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::matmul {

/// One matrix for each batch. Strides count items, and may be negative, or zero in an operand.
template <class T>
struct matrices {
  T* data;
  std::int64_t batch_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;

  LANEWISE_HOST_DEVICE std::int64_t offset(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return batch * batch_stride + row * row_stride + column * column_stride;
  }

  LANEWISE_HOST_DEVICE matrices transposed() const { return {data, batch_stride, column_stride, row_stride}; }

  template <class Item>
  LANEWISE_HOST_DEVICE matrices<Item> as() const {
    return {static_cast<Item*>(data), batch_stride, row_stride, column_stride};
  }
};

/// `batches`, `m` and `n` are at least 1. `k` may be 0, and is whenever alpha is. The stride along an extent of 1 is 0.
struct problem {
  dtype in_type;
  dtype out_type;
  std::int64_t batches;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  matrices<const void> a;  ///< m × k
  matrices<const void> b;  ///< k × n
  matrices<void> c;        ///< m × n
  double alpha = 1;
  double beta = 0;
  precision kept = precision::full;  ///< Always `full` unless `in_type` is f32.
  rung_options rung{};

  /// The same sums, as the product of b's transpose and a's.
  problem transposed() const {
    return {in_type,        out_type,       batches, n,    m,    k,   b.transposed(),
            a.transposed(), c.transposed(), alpha,   beta, kept, rung};
  }
};

}  // namespace lanewise::patterns::matmul
