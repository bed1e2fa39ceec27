// The CPU's matrix multiply. A thread takes a tile of c and goes through k a slice at a time. It packs the slice of b,
// which stays in its L2 cache, and then a few rows of a at a time, which stay in L1 while all of that slice passes by.
// Packing also undoes strides and widens 16-bit floats, so one micro-kernel serves every layout. The order of each sum
// depends on k alone, so tiles may be cut to suit the number of threads.
#include <algorithm>
#include <cstdlib>

#include "patterns/cpu_threads.hpp"
#include "patterns/matmul/cpu_kernels.hpp"
#include "patterns/matmul/cpu_windows.hpp"
#include "patterns/matvec/cpu.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::matmul {
namespace {

constexpr std::int64_t most_tile_rows = 1056;
constexpr std::int64_t most_tile_row_bytes = 2048;

/// The loops that depend on the item types and on the instruction set.
template <class Sum>
struct loops {
  micro_kernel<Sum> kernel;
  void (*pack)(const matrices<const void>&, const window&, Sum*, int);
  void (*finish)(const problem&, const window&, const Sum*, int);
};

/// Leaves `to` as panels of depth × kernel.columns, one after another.
template <class Sum>
void pack_slice(const problem& job, const loops<Sum>& with, const window& slice, Sum* to) {
  const int width = with.kernel.columns;
  // Sums past the edge are thrown away, but subnormal leftovers there would be slow.
  if (slice.columns % width != 0) std::fill_n(to + slice.columns / width * width * slice.rows, width * slice.rows, 0);
  // Either way b is read along its lines, a few at a time, which the hardware's prefetcher can follow.
  const int together = job.b.column_stride == 1 ? 8 : slice_depth;
  for (int step = 0; step < slice.rows; step += together) {
    const int steps = smaller(together, slice.rows - step);
    for (int column = 0; column < slice.columns; column += width) {
      const window part{slice.batch, slice.row + step, slice.column + column, steps,
                        smaller(width, slice.columns - column)};
      with.pack(job.b, part, to + column * slice.rows + step * width, width);
    }
  }
}

/// `sums` holds the tile patch by patch, or only one patch if k is a single slice.
template <class Sum>
void multiply_tile(const problem& job, const loops<Sum>& with, const window& tile, Sum* a, Sum* b, Sum* sums) {
  const auto [height, width, multiply] = with.kernel;
  const int item_bytes = size_of(job.in_type);
  for (std::int64_t step = 0; step == 0 || step < job.k; step += slice_depth) {
    const auto depth = static_cast<int>(smaller<std::int64_t>(slice_depth, job.k - step));
    pack_slice(job, with, {tile.batch, step, tile.column, depth, tile.columns}, b);
    Sum* patch = sums;
    for (int row = 0; row < tile.rows; row += height) {
      const int rows = smaller(height, tile.rows - row);
      if (depth > 0) with.pack(job.a, {tile.batch, tile.row + row, step, rows, depth}, a, panel_pitch);
      // Past the first panel, spare rows hold those of the one before.
      for (int spare = rows; spare < height && row == 0; ++spare) std::fill_n(a + spare * panel_pitch, depth, 0);
      const window below{tile.batch, tile.row + row + rows, step, smaller(height, tile.rows - row - rows), depth};
      line_prefetcher next_panel(job.a, item_bytes, below, divide_up(tile.columns, width));
      for (int column = 0; column < tile.columns; column += width) {
        next_panel.fetch_some();
        multiply(a, b + column * depth, depth, patch, step == 0);
        if (step + depth == job.k) {
          const int columns = smaller(width, tile.columns - column);
          with.finish(job, {tile.batch, tile.row + row, tile.column + column, rows, columns}, patch, width);
        }
        if (job.k > slice_depth) patch += height * width;
      }
    }
  }
}

/// One side of c, cut into tiles of whole patches.
struct cut {
  std::int64_t extent;
  int patch;
  std::int64_t parts;

  std::int64_t length() const { return round_up(divide_up(extent, parts), patch); }
  std::int64_t count() const { return divide_up(extent, length()); }
};

template <class Sum>
void multiply(call& run, const problem& job, const loops<Sum>& with) {
  // A multiply and add costs far less than moving an item does.
  const double work = static_cast<double>(job.batches * job.m * job.n) * (1 + static_cast<double>(job.k) / 32);
  const int threads = threads_for(run, static_cast<std::int64_t>(std::min(work, 1e15)));
  cut down{job.m, with.kernel.rows, divide_up(job.m, most_tile_rows)};
  cut across{job.n, with.kernel.columns, divide_up(job.n * std::int64_t{sizeof(Sum)}, most_tile_row_bytes)};
  const auto tiles = [&] { return job.batches * down.count() * across.count(); };
  // Smaller tiles pack more often, so they shrink only until every thread has as much to do.
  while (round_up(tiles(), threads) * 7 > tiles() * 8) {
    cut& longer = down.length() > across.length() ? down : across;
    if (longer.length() <= 32) break;
    ++longer.parts;
  }
  const per_worker<Sum> a(run, threads, down.patch * panel_pitch);
  const per_worker<Sum> b(run, threads, across.length() * smaller<std::int64_t>(slice_depth, job.k));
  const per_worker<Sum> sums(run, threads,
                             job.k > slice_depth ? down.length() * across.length() : down.patch * across.patch);
  if (run.sizing()) return;
  const std::int64_t height = down.length();
  const std::int64_t width = across.length();
  const std::int64_t in_row = across.count();
  const std::int64_t in_batch = down.count() * in_row;
  for_each_task(threads, tiles(), [&](std::int64_t task, int worker) {
    const std::int64_t row = task % in_batch / in_row * height;
    const std::int64_t column = task % in_row * width;
    const window tile{task / in_batch, row, column, static_cast<int>(smaller(height, job.m - row)),
                      static_cast<int>(smaller(width, job.n - column))};
    multiply_tile(job, with, tile, a[worker], b[worker], sums[worker]);
  });
}

void solve(call& run, const problem& job) {
  // Each item of the matrix is then used once, so packing it could not pay.
  if (job.n == 1 || job.m == 1) return matvec::solve_on_cpu(run, job.n == 1 ? job : job.transposed());
  solve_with(best_instruction_set(), run, job);
}

}  // namespace

void solve_with(instruction_set set, call& run, const problem& job) {
  // Vectors lie along the rows of c, so those should be dense, unless they are too short to fill one.
  const bool by_columns = std::abs(job.c.row_stride) < std::abs(job.c.column_stride);
  const bool turn = smaller(job.m, job.n) < 8 ? job.m > job.n : by_columns;
  with_any_float(job.in_type, [&]<class In>(In) {
    using Sum = std::conditional_t<std::is_same_v<In, double>, double, float>;
    const loops<Sum> with{micro_kernel_for<Sum>(set), pack<In, Sum>,
                          job.out_type == job.in_type ? finish<In, Sum> : finish<Sum, Sum>};
    multiply(run, turn ? job.transposed() : job, with);
  });
}

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Packed slices stay in the caches, and a patch of sums stays in vector registers.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::matmul
