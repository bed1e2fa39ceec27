// The kernel of coo.cu, which hybrid.cu uses too.
#pragma once

#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

template <class T, class Index>
__global__ void add_own_entry(typed_form<T, Index> a, const T* x, T alpha, T* y) {
  const std::int64_t at = thread_in_grid();
  if (at >= a.listed) return;
  add_atomically(&y[a.row_indices[at]], alpha * (a.values[at] * x[a.column_indices[at]]));
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
