// What matmul's teaching rungs share: matrices that know their strides and edges, and the numbering of blocks.
#pragma once

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

template <class T>
struct matrix {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  __device__ T* address(std::int64_t row, std::int64_t column) const {
    return data + (row * row_stride + column * column_stride);
  }

  __device__ T& operator()(std::int64_t row, std::int64_t column) const { return *address(row, column); }

  __device__ bool has(std::int64_t row, std::int64_t column) const { return row < rows && column < columns; }

  /// The part from this row and column on.
  __device__ matrix from(std::int64_t row, std::int64_t column) const {
    return {address(row, column), rows - row, columns - column, row_stride, column_stride};
  }

  __device__ matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }

  __device__ bool column_major() const { return row_stride == 1 && column_stride != 1; }
};

/// c = alpha a b + beta c.
template <class In, class Out = In>
struct product {
  using sum = std::conditional_t<std::is_same_v<In, double>, double, float>;

  matrix<const In> a;
  matrix<const In> b;
  matrix<Out> c;
  sum alpha;
  sum beta;

  /// Finishes an item of c, if there is one there. With a beta of 0 it is not read: it may hold NaN.
  __device__ void write(std::int64_t row, std::int64_t column, sum total) const {
    if (!c.has(row, column)) return;
    c(row, column) = Out(beta == 0 ? alpha * total : alpha * total + beta * sum(c(row, column)));
  }
};

/// Each block makes one tile of one c. Blocks are numbered along one axis, since a grid's other two end at 65,535.
struct tile_grid {
  std::int64_t tile_rows;
  std::int64_t tile_columns;
  std::int64_t down;
  std::int64_t across;
  std::int64_t blocks;

  tile_grid(const problem& job, std::int64_t rows, std::int64_t columns)
      : tile_rows(rows),
        tile_columns(columns),
        down(divide_up(job.m, rows)),
        across(divide_up(job.n, columns)),
        blocks(job.batches * down * across) {}
};

/// A kernel's argument.
template <class In, class Out = In>
struct tiled_products {
  problem job;
  tile_grid grid;

  /// The product whose c starts at this block's tile. It still reaches to the matrices' far edges.
  __device__ product<In, Out> of_this_block() const {
    using sum = typename product<In, Out>::sum;
    const auto across = static_cast<unsigned>(grid.across);
    const auto down = static_cast<unsigned>(grid.down);
    const std::int64_t batch = blockIdx.x / across / down;
    const std::int64_t row = blockIdx.x / across % down * grid.tile_rows;
    const std::int64_t column = blockIdx.x % across * grid.tile_columns;
    return {in_batch(job.a.as<const In>(), batch, job.m, job.k).from(row, 0),
            in_batch(job.b.as<const In>(), batch, job.k, job.n).from(0, column),
            in_batch(job.c.as<Out>(), batch, job.m, job.n).from(row, column), sum(job.alpha), sum(job.beta)};
  }

 private:
  template <class T>
  __device__ static matrix<T> in_batch(matrices<T> all, std::int64_t batch, std::int64_t rows, std::int64_t columns) {
    return {all.data + batch * all.batch_stride, rows, columns, all.row_stride, all.column_stride};
  }
};

inline requirement takes_f32(const problem& job) { return {job.in_type == dtype::f32, "it takes f32"}; }

inline requirement takes_f32_or_f64(const problem& job) {
  return {job.in_type == dtype::f32 || job.in_type == dtype::f64, "it takes f32 and f64"};
}

/// Why a rung declines: its own requirements, then what all of them ask for.
template <class... Own>
const char* unmet(const problem& job, const tile_grid& grid, const Own&... own) {
  return first_unmet(
      {own..., options_in_range(job.rung), {grid.blocks <= INT32_MAX, "it takes at most 2^31 - 1 tiles of output"}});
}

template <class Function>
void with_f32_or_f64(const problem& job, Function&& function) {
  if (job.in_type == dtype::f32) return function(float{});
  function(double{});
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
