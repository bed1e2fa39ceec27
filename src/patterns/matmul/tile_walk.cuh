// Corner turning, as corner_turning.cu explains it, for the rungs above that one, whose threads load many items each.
#pragma once

#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

/// The block shares out the first `Rows` × `Columns` of `source` row by row, `Width` neighbours to a thread at a time.
/// Calls `visit(row, column, address, present)` for each of this thread's turns.
template <int Rows, int Columns, int Threads, int Width = 1, class T, class Visit>
__device__ void walk_rows(const matrix<T>& source, Visit visit) {
  constexpr int threads_in_row = Columns / Width;
  constexpr int rows_at_once = Threads / threads_in_row;
  static_assert(Threads % threads_in_row == 0 && Rows % rows_at_once == 0);
  const int row = threadIdx.x / threads_in_row;
  const int column = threadIdx.x % threads_in_row * Width;
  const int rows_present =
      column < source.columns ? static_cast<int>(smaller<std::int64_t>(source.rows, Rows)) - row : 0;
  T* address = source.address(row, column);
#pragma unroll
  for (int below = 0; below < Rows; below += rows_at_once) {
    visit(row + below, column, address, below < rows_present);
    address += rows_at_once * source.row_stride;
  }
}

/// The same an item at a time, in whichever direction gives neighbouring threads neighbouring addresses.
template <int Rows, int Columns, int Threads, class T, class Visit>
__device__ void walk_tile(const matrix<T>& source, Visit visit) {
  if (!source.column_major()) return walk_rows<Rows, Columns, Threads>(source, visit);
  walk_rows<Columns, Rows, Threads>(source.transposed(), [&](int column, int row, T* address, bool present) {
    visit(row, column, address, present);
  });
}

/// Copies the first `Rows` × `Columns` of `source` to shared memory, with zeros past its edges.
template <int Columns, int Threads, class T, int Rows, int Pitch>
__device__ void load_tile(T (&tile)[Rows][Pitch], const matrix<const T>& source) {
  walk_tile<Rows, Columns, Threads>(source, [&](int row, int column, const T* address, bool present) {
    tile[row][column] = present ? *address : T{};
  });
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
