// What the teaching rungs of the sparse matrix-vector product share. Each takes every value and index type.
#pragma once

#include "patterns/grid.cuh"
#include "patterns/spmv/problem.hpp"
#include "patterns/spmv/typed_form.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

inline int threads_of(const problem& job) { return block_size_or(job.rung, 256); }

/// At least that many threads.
inline launch_shape grid_of(const problem& job, std::int64_t threads) {
  return {divide_up(threads, threads_of(job)), threads_of(job)};
}

/// Why a rung that takes only `format`, and starts up to `threads` threads at once, declines; or null.
inline const char* unmet(const problem& job, sparse_format format, std::int64_t threads) {
  constexpr const char* reasons[] = {
      "it takes a COO matrix, which convert_sparse makes",    "it takes a CSR matrix, which convert_sparse makes",
      "it takes a CSC matrix, which convert_sparse makes",    "it takes an ELL matrix, which convert_sparse makes",
      "it takes a hybrid matrix, which convert_sparse makes", "it takes a JDS matrix, which convert_sparse makes"};
  return first_unmet({{job.a.format == format, reasons[static_cast<int>(format)]},
                      options_in_range(job.rung),
                      {grid_of(job, threads).blocks <= INT32_MAX, "it takes what fits in 2^31 - 1 blocks"}});
}

/// Calls `function(a, x, y)` with the problem's own types.
template <class Function>
void with_arrays(const problem& job, const Function& function) {
  with_typed_form(job.a, [&]<class T, class Index>(const typed_form<T, Index>& a) {
    function(a, static_cast<const T*>(job.x), row_writer<T>::of(job));
  });
}

/// No instruction adds a complex number, but its two parts need not arrive together.
template <class T>
__device__ void add_atomically(T* to, const T& value) {
  if constexpr (is_complex_value<T>) {
    atomicAdd(&to->real, value.real);
    atomicAdd(&to->imaginary, value.imaginary);
  } else {
    atomicAdd(to, value);
  }
}

/// Makes y into beta y: the first step of a rung that then adds to it.
template <class T>
__global__ void scale_rows(std::int64_t rows, row_writer<T> y) {
  const std::int64_t row = thread_in_grid();
  if (row < rows) y.y[row] = y.reads_y ? y.beta * y.y[row] : T{};
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
