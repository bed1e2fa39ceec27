// A batch of matrix-vector products, as the variants get it: matmul's problem with n = 1, where b is x and c is y.
#pragma once

#include <type_traits>

#include "patterns/matmul/problem.hpp"

namespace lanewise::patterns::matvec {

struct problem : matmul::problem {};

template <class T>
using sum_of = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// Whether neighbours in a column of the matrix lie closer together than neighbours in a row.
inline bool is_column_major(const matmul::problem& job) {
  const auto distance = [](std::int64_t stride) { return stride < 0 ? -stride : stride; };
  return job.m > 1 && (job.k <= 1 || distance(job.a.row_stride) < distance(job.a.column_stride));
}

}  // namespace lanewise::patterns::matvec
