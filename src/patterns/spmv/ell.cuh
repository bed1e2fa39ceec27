// The kernel of ell.cu, which hybrid.cu uses too.
#pragma once

#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

template <class T, class Index>
__global__ void sum_own_ell_row(typed_form<T, Index> a, const T* x, row_writer<T> y) {
  const std::int64_t row = thread_in_grid();
  if (row >= a.rows) return;
  T sum{};
  for (std::int64_t place = 0; place < a.width; ++place) {
    const std::int64_t at = place * a.rows + row;  // Next to the neighbouring thread's.
    const Index column = a.ell_columns[at];
    if (column < 0) break;  // The rest is padding.
    sum += a.ell_values[at] * x[column];
  }
  y.write(row, sum);
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
