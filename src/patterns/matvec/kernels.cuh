// The shipped matrix-vector kernels: one for each direction in which the matrix can lie in memory. Each has a packed
// form, and a form for any address and strides that makes the same sums in the same order.
#pragma once

#include <lanewise/detail/warp.cuh>

#include "patterns/matvec/tile.cuh"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

inline constexpr int most_block_threads = 512;
inline constexpr int rows_per_thread = 4;

// How many steps are loaded before any is used: as many as the registers hold. It changes no sum.
template <class T, bool Packed>
inline constexpr int row_steps = Packed || sizeof(T) > 2 ? 2 : 1;
template <class T, bool Packed>
inline constexpr int column_steps = Packed || sizeof(T) > 2 ? 8 : 4;

/// Row-major. A team of up to 32 lanes reads a stretch of four rows, and keeps a sum for each place in the stretch.
/// Those are added in pairs of neighbours, whichever lanes hold them.
template <class T, bool Packed>
__global__ void __launch_bounds__(most_block_threads, 1) dot_rows(const product<T> job) {
  using sum = sum_of<T>;
  using items = thread_items<T, Packed>;
  constexpr int steps = row_steps<T, Packed>;
  const tiling& cut = job.cut;
  const unsigned tile = quotient(blockIdx.x, cut.slices);
  const tile_place place(cut, tile, blockIdx.x - tile * cut.slices);
  const int lanes = smaller(cut.along, warp_size);
  const int lane = threadIdx.x & (lanes - 1);
  const int part = (threadIdx.x & (cut.along - 1)) / warp_size;
  const int group = quotient(threadIdx.x, cut.along);
  const int matrix = quotient(group, cut.across);
  const int own_row = group - matrix * cut.across;

  // Rows and matrices past the end repeat the last, and their sums are dropped.
  const std::int64_t batch = smaller(place.first_batch + matrix, job.batches - 1);
  const std::int64_t first =
      place.slice * cut.slice_length + part * warp_size * items::count + (Packed ? lane * items::count : lane);
  const T* x = job.x.data + job.x.offset(batch, first, 0);
  const T* rows[rows_per_thread];
#pragma unroll
  for (int row = 0; row < rows_per_thread; ++row) {
    rows[row] =
        job.a.data + job.a.offset(batch, smaller(place.first_row + own_row + row * cut.across, job.m - 1), first);
  }
  const std::int64_t a_stride = Packed ? 1 : job.a.column_stride;
  const std::int64_t x_stride = Packed ? 1 : job.x.row_stride;
  const int step_length = cut.along * items::count;

  sum sums[rows_per_thread][items::count] = {};
  const auto add_steps = [&](std::int64_t a_gap, std::int64_t x_gap, auto available_in) {
    items from_a[steps][rows_per_thread];
    items from_x[steps];
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const int available = available_in(step);
#pragma unroll
      for (int row = 0; row < rows_per_thread; ++row) {
        from_a[step][row].load(rows[row], a_gap, available);
        rows[row] += step_length * a_stride;
      }
      from_x[step].load(x, x_gap, available);
      x += step_length * x_stride;
    }
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const auto factors = from_x[step].values();
#pragma unroll
      for (int row = 0; row < rows_per_thread; ++row) {
        const auto values = from_a[step][row].values();
#pragma unroll
        for (int item = 0; item < items::count; ++item) {
          sums[row][item] = std::fma(sum(values.items[item]), sum(factors.items[item]), sums[row][item]);
        }
      }
    }
  };
  std::int64_t left = smaller((place.slice + 1) * cut.slice_length, job.k) - first;
  const int round_reach = (steps - 1) * step_length + (Packed ? 0 : (items::count - 1) * lanes);
  const auto all = [](int) { return items::count; };
  if (!Packed && lanes == warp_size && a_stride == 1 && x_stride == 1) {  // Constant gaps take no instructions.
#pragma unroll 1
    for (; left > round_reach; left -= steps * step_length) add_steps(warp_size, warp_size, all);
  }
#pragma unroll 1
  for (; left > round_reach; left -= steps * step_length) add_steps(lanes * a_stride, lanes * x_stride, all);
  if (left > 0) {
    add_steps(lanes * a_stride, lanes * x_stride, [&](int step) {
      const int reach = static_cast<int>(left) - step * step_length;
      return Packed ? reach : (reach + lanes - 1) >> (31 - __clz(lanes));
    });
  }

  // Neighbours are in one lane if packed, and otherwise in neighbouring lanes.
  const auto plus = [](sum one, sum other) { return one + other; };
  if constexpr (Packed) {
#pragma unroll
    for (auto& row : sums) row[0] = fold_pairwise<items::count>(row, plus);
  }
  for (int distance = 1; distance < lanes; distance *= 2) {
#pragma unroll
    for (auto& row : sums) {
#pragma unroll
      for (int item = 0; item < (Packed ? 1 : items::count); ++item) row[item] += shuffle_down(row[item], distance);
    }
  }
  sum* block_sums = dynamic_shared<sum>();
  if (lane == 0 && matrix < cut.stack) {
#pragma unroll
    for (int row = 0; row < rows_per_thread; ++row) {
      block_sums[(part * cut.stack + matrix) * cut.rows + own_row + row * cut.across] =
          Packed ? sums[row][0] : fold_pairwise<items::count>(sums[row], plus);
    }
  }
  finish_tile(job, place, block_sums, divide_up(cut.along, warp_size));
}

/// Column-major. A thread has a pack's worth of rows, and adds up one column in every `along`, each times its item of
/// x.
template <class T, bool Packed>
__global__ void __launch_bounds__(most_block_threads, 1) add_columns(const product<T> job) {
  using sum = sum_of<T>;
  using items = thread_items<T, Packed>;
  constexpr int steps = column_steps<T, Packed>;
  const tiling& cut = job.cut;
  const unsigned tiles = quotient(gridDim.x, cut.slices);
  const unsigned slice = quotient(blockIdx.x, tiles);
  const tile_place place(cut, blockIdx.x - slice * tiles, slice);
  const int group = quotient(threadIdx.x, cut.across);
  const int part = group & (cut.along - 1);
  const int matrix = quotient(group, cut.along);
  const int own_row = (threadIdx.x - group * cut.across) * (Packed ? items::count : 1);
  const int row_gap = Packed ? 1 : cut.across;

  const std::int64_t batch = place.first_batch + matrix;
  const int rows_left = static_cast<int>(smaller<std::int64_t>(job.m - place.first_row, cut.rows)) - own_row;
  const int available = quotient(larger(rows_left + row_gap - 1, 0), row_gap);
  const std::int64_t first = place.slice * cut.slice_length + part;
  const T* column = job.a.data + job.a.offset(batch, place.first_row + own_row, first);
  const T* x = job.x.data + job.x.offset(batch, first, 0);

  sum sums[items::count] = {};
  const auto add_steps = [&](auto present) {
    items from_a[steps];
    T factors[steps] = {};
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      from_a[step].load(column, row_gap * job.a.row_stride, present(step) ? available : 0);
      if (present(step)) factors[step] = *x;
      column += cut.along * job.a.column_stride;
      x += cut.along * job.x.row_stride;
    }
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const auto values = from_a[step].values();
#pragma unroll
      for (int item = 0; item < items::count; ++item) {
        sums[item] = std::fma(sum(values.items[item]), sum(factors[step]), sums[item]);
      }
    }
  };
  if (matrix < cut.stack && batch < job.batches && available > 0) {
    std::int64_t left = smaller((place.slice + 1) * cut.slice_length, job.k) - first;
#pragma unroll 1
    for (; left > (steps - 1) * cut.along; left -= steps * cut.along) add_steps([](int) { return true; });
    if (left > 0) add_steps([&](int step) { return step * cut.along < static_cast<int>(left); });
  }

  sum* block_sums = dynamic_shared<sum>();
  if (matrix < cut.stack) {
#pragma unroll
    for (int item = 0; item < items::count; ++item) {
      block_sums[(part * cut.stack + matrix) * cut.rows + own_row + item * row_gap] = sums[item];
    }
  }
  finish_tile(job, place, block_sums, cut.along);
}

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
