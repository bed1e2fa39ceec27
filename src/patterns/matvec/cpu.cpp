// The tuned matrix-vector product for the CPU. It reads the matrix once, in the direction in which it lies, four lines
// at a time. The shape alone decides how the work is cut up, so the number of threads changes no bit.
#include "patterns/matvec/cpu.hpp"

#include <algorithm>

#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::matvec {
namespace {

constexpr int most_tile_rows = 2048;  // Their sums stay in the first cache.
constexpr int together = 4;
constexpr std::int64_t task_items = 1 << 15;
constexpr std::int64_t enough_tasks = 64;

/// Some rows and columns of one matrix. If `Dense`, the strides that the inner loop follows are 1.
template <class T, bool Dense>
struct tile {
  using sum = sum_of<T>;

  const T* a;
  const T* x;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t x_stride;
  int rows;
  std::int64_t columns;

  template <int Rows>
  void dot(int first_row, sum* sums) const {
    constexpr int lanes = cache_line_bytes / sizeof(sum);
    const T* from = a + first_row * row_stride;
    const auto term = [&](int row, std::int64_t column) {
      return sum(from[row * row_stride + column * (Dense ? 1 : column_stride)]) *
             sum(x[column * (Dense ? 1 : x_stride)]);
    };
    sum totals[Rows] = {};
    std::int64_t column = 0;
    if (columns >= lanes) {
      sum parts[Rows][lanes] = {};
      for (; column + lanes <= columns; column += lanes) {
#pragma GCC unroll together
        for (int row = 0; row < Rows; ++row) {
#pragma omp simd
          for (int lane = 0; lane < lanes; ++lane) parts[row][lane] += term(row, column + lane);
        }
      }
      for (int row = 0; row < Rows; ++row) {
        for (int lane = 0; lane < lanes / 2; ++lane) parts[row][lane] += parts[row][lane + lanes / 2];
        for (int lane = 0; lane < lanes / 4; ++lane) parts[row][lane] += parts[row][lane + lanes / 4];
        for (int lane = 0; lane < lanes / 4; ++lane) totals[row] += parts[row][lane];
      }
    }
    for (; column < columns; ++column) {
      for (int row = 0; row < Rows; ++row) totals[row] += term(row, column);
    }
    std::copy_n(totals, Rows, sums + first_row);
  }

  void dot_rows(sum* sums) const {
    int row = 0;
    for (; row + together <= rows; row += together) dot<together>(row, sums);
    if (rows - row == 3) return dot<3>(row, sums);
    if (rows - row == 2) return dot<2>(row, sums);
    if (rows - row == 1) return dot<1>(row, sums);
  }

  template <int Columns>
  void add(std::int64_t first_column, sum* sums) const {
    const T* from = a + first_column * column_stride;
    sum factors[Columns];
    for (int column = 0; column < Columns; ++column) factors[column] = x[(first_column + column) * x_stride];
#pragma omp simd
    for (int row = 0; row < rows; ++row) {
      sum total = sums[row];
#pragma GCC unroll together
      for (int column = 0; column < Columns; ++column) {
        total += sum(from[column * column_stride + row * (Dense ? 1 : row_stride)]) * factors[column];
      }
      sums[row] = total;
    }
  }

  void add_columns(sum* sums) const {
    std::fill_n(sums, rows, 0);
    std::int64_t column = 0;
    for (; column + together <= columns; column += together) add<together>(column, sums);
    for (; column < columns; ++column) add<1>(column, sums);
  }
};

/// A task is a tile of rows and a slice of their columns.
struct tasks {
  bool by_columns;
  std::int64_t tile_rows;
  std::int64_t row_tiles;
  std::int64_t slice_length;
  std::int64_t slices;

  explicit tasks(const matmul::problem& job) : by_columns(is_column_major(job) && job.m >= 8) {
    const std::int64_t k = larger<std::int64_t>(job.k, 1);
    const std::int64_t wanted = by_columns ? most_tile_rows : round_up(divide_up(task_items, k), together);
    tile_rows = std::min<std::int64_t>({wanted, most_tile_rows, job.m});
    row_tiles = divide_up(job.m, tile_rows);
    const std::int64_t least_length = larger<std::int64_t>(task_items / tile_rows, 64);
    slice_length = round_up(larger(divide_up(k, divide_up(enough_tasks, job.batches * row_tiles)), least_length), 64);
    slices = divide_up(k, slice_length);
  }
};

template <class T, bool Dense>
void sum_tile(const matmul::problem& job, bool by_columns, std::int64_t batch, std::int64_t row, int rows,
              std::int64_t column, std::int64_t columns, sum_of<T>* sums) {
  const tile<T, Dense> part{job.a.as<const T>().data + job.a.offset(batch, row, column),
                            job.b.as<const T>().data + job.b.offset(batch, column, 0),
                            job.a.row_stride,
                            job.a.column_stride,
                            job.b.row_stride,
                            rows,
                            columns};
  const auto loop = [=] { by_columns ? part.add_columns(sums) : part.dot_rows(sums); };
  if constexpr (Dense) return vectorized(loop);
  loop();
}

template <class Out, class Sum>
void write_items(const matmul::problem& job, std::int64_t batch, std::int64_t first_row, int rows, const Sum* sums) {
  Out* y = job.c.as<Out>().data + job.c.offset(batch, first_row, 0);
  const auto alpha = static_cast<Sum>(job.alpha);
  const auto beta = static_cast<Sum>(job.beta);
  const std::int64_t stride = job.c.row_stride;
  if (stride == 1 && beta == 0) {
    return vectorized([=] { std::transform(sums, sums + rows, y, [alpha](Sum sum) { return Out(alpha * sum); }); });
  }
  for (int row = 0; row < rows; ++row) {
    y[row * stride] = Out(beta == 0 ? alpha * sums[row] : alpha * sums[row] + beta * Sum(y[row * stride]));
  }
}

template <class T>
void solve_for(call& run, const matmul::problem& job) {
  using sum = sum_of<T>;
  const tasks cut(job);
  const std::int64_t tiles = job.batches * cut.row_tiles;
  sum* slice_sums = run.scratch<sum>(cut.slices > 1 ? tiles * cut.slices * cut.tile_rows : 0);
  if (run.sizing()) return;

  const bool dense = cut.by_columns ? job.a.row_stride == 1 : job.a.column_stride == 1 && job.b.row_stride == 1;
  const auto first_row = [&](std::int64_t index) { return index % cut.row_tiles * cut.tile_rows; };
  const auto rows_in = [&](std::int64_t index) {
    return static_cast<int>(smaller(job.m - first_row(index), cut.tile_rows));
  };
  const auto write = [&](std::int64_t index, const sum* sums) {
    (job.out_type == job.in_type ? write_items<T, sum> : write_items<sum, sum>)(job, index / cut.row_tiles,
                                                                                first_row(index), rows_in(index), sums);
  };
  const auto work = [&](std::int64_t task) {
    const std::int64_t index = task / cut.slices;
    const std::int64_t column = task % cut.slices * cut.slice_length;
    alignas(cache_line_bytes) sum sums[most_tile_rows];
    (dense ? sum_tile<T, true> : sum_tile<T, false>)(job, cut.by_columns, index / cut.row_tiles, first_row(index),
                                                     rows_in(index), column, smaller(job.k - column, cut.slice_length),
                                                     sums);
    if (cut.slices == 1) return write(index, sums);
    std::copy_n(sums, rows_in(index), slice_sums + task * cut.tile_rows);
  };
  const std::int64_t tile_items = cut.tile_rows * (smaller(job.k, cut.slice_length) + 1);
  for_each_piece(threads_for(run, tiles * cut.slices * tile_items), tiles * cut.slices,
                 divide_up(task_items, tile_items), [&](std::int64_t first, std::int64_t count, int /*worker*/) {
                   for (std::int64_t task = first; task < first + count; ++task) work(task);
                 });
  if (cut.slices == 1) return;
  for (std::int64_t index = 0; index < tiles; ++index) {
    sum* sums = slice_sums + index * cut.slices * cut.tile_rows;
    const int rows = rows_in(index);
    for (std::int64_t slice = 1; slice < cut.slices; ++slice) {
      for (int row = 0; row < rows; ++row) sums[row] += sums[slice * cut.tile_rows + row];
    }
    write(index, sums);
  }
}

}  // namespace

void solve_on_cpu(call& run, const matmul::problem& job) {
  with_any_float(job.in_type, [&]<class T>(T) { solve_for<T>(run, job); });
}

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads share tiles, and read four rows or columns at a time with vectors.",
                                  .improves_on = "reference",
                                  .run = [](call& run, const problem& job) { solve_on_cpu(run, job); }};

}  // namespace lanewise::patterns::matvec
