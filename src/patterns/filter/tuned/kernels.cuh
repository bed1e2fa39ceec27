// The shipped filters. A block stages its tile, each thread sums 128 bytes of results in registers, and the block
// writes them. Weights too many for shared memory to hold their items are taken a piece at a time, as are the planes of
// a 3-D filter. Several blocks share a multiprocessor, so that one computes while another waits for memory.
#pragma once

#include <lanewise/detail/ptx.cuh>

#include "patterns/filter/tuned/staging.cuh"
#include "patterns/filter/tuned/windows.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

inline constexpr int most_threads = 256;

/// Where this thread's items start, if its results lie side by side.
template <class Sum>
__device__ int start_of_run(const tiling& tiles) {
  const int row = threadIdx.x & ((1 << tiles.thread_row_bits) - 1);
  return row * tiles.pitch + static_cast<int>(threadIdx.x >> tiles.thread_row_bits) * run_items<Sum>;
}

/// The same if they lie one above the other.
template <class Sum>
__device__ int start_of_stack(const tiling& tiles) {
  const int item = threadIdx.x * pack<Sum>::count;
  return (item >> tiles.column_bits) * packs_per_thread * tiles.pitch + (item & (tiles.columns() - 1));
}

/// Any weights. With `Full`, their rows are those that `add_full_rows` takes.
template <class Sum, bool Full, class Weights>
__global__ void __launch_bounds__(most_threads, 3)
    filter_rows(const __grid_constant__ tiling tiles, const __grid_constant__ Weights weights) {
  constexpr int count = pack<Sum>::count;
  const pass& job = tiles.job;
  const tile_place place(tiles);
  Sum* const staged = dynamic_shared<Sum>();
  Sum* const mine = staged + start_of_run<Sum>(tiles);
  const int row_packs = tiles.weight_columns / count;
  clear_overhang(tiles, place, staged);

  thread_sums<Sum> sums;
  for (int z = 0, y = 0, x = 0; z < job.z.count;) {
    const int rows = smaller(tiles.piece_rows, job.y.count - y);
    const int columns = smaller(tiles.piece_columns, tiles.weight_columns - x);
    const int first = (z * job.y.count + y) * row_packs + x / count;
    stage(tiles, place, z, y, x, rows, columns, staged);
    if constexpr (Full) {
      add_full_rows_of(job.x.count, sums, mine, tiles.pitch, weights, first, rows);
    } else {
#pragma unroll 1
      for (int row = 0; row < rows; ++row) {
        add_row(tiles.tap_step, sums, mine + row * tiles.pitch, weights, first + row * row_packs, columns / count);
      }
    }
    __syncthreads();  // Everyone has read the items before more, or the sums, take their place.
    note_progress();
    x += columns;
    if (x == tiles.weight_columns) x = 0, y += rows;
    if (y == job.y.count) y = 0, ++z;
  }
  sums.put(mine, count);
  write_tile(tiles, place, staged);
}

/// One column of weights.
template <class Sum, class Weights>
__global__ void __launch_bounds__(most_threads, 3)
    filter_columns(const __grid_constant__ tiling tiles, const __grid_constant__ Weights weights) {
  const tile_place place(tiles);
  Sum* const staged = dynamic_shared<Sum>();
  Sum* const mine = staged + start_of_stack<Sum>(tiles);
  clear_overhang(tiles, place, staged);

  thread_sums<Sum> sums;
  for (int y = 0; y < tiles.job.y.count; y += tiles.piece_rows) {
    const int rows = smaller(tiles.piece_rows, tiles.job.y.count - y);
    stage(tiles, place, 0, y, 0, rows, 0, staged);
    add_column<true>(sums, mine, tiles.pitch, weights, y / pack<Sum>::count, rows);
    __syncthreads();  // Everyone has read the items before more, or the sums, take their place.
    note_progress();
  }
  sums.put(mine, tiles.pitch);
  write_tile(tiles, place, staged);
}

/// Both passes of a blur: along every staged row, the halo's too, and then down what that leaves in shared memory.
/// `weights` has the row's and then the column's.
template <class Sum, class Weights>
__global__ void __launch_bounds__(most_threads, 3)
    blur_both_ways(const __grid_constant__ tiling tiles, const __grid_constant__ Weights weights) {
  const tile_place place(tiles);
  Sum* const staged = dynamic_shared<Sum>();
  const int row_packs = tiles.weight_columns / pack<Sum>::count;
  const int staged_rows = 1 << tiles.thread_row_bits;
  clear_overhang(tiles, place, staged);
  stage(tiles, place, 0, 0, 0, staged_rows - tiles.rows + 1, tiles.weight_columns, staged);

  Sum* const run = staged + start_of_run<Sum>(tiles);
  thread_sums<Sum> along;
  add_row(tiles.tap_step, along, run, weights, 0, row_packs);
  __syncthreads();  // Everyone has read the items before the sums take their place.
  along.put(run, pack<Sum>::count);
  __syncthreads();  // All the rows are summed.

  const int first = start_of_stack<Sum>(tiles);
  const bool has_results = first < place.rows * tiles.pitch;
  thread_sums<Sum> down;
  if (__any_sync(all_lanes, has_results)) {  // A warp that stays together shares its weights.
    add_column<false>(down, staged + (has_results ? first : 0), tiles.pitch, weights, row_packs, tiles.job.y.count);
  }
  __syncthreads();  // Everyone has read those sums before the results take their place.
  if (has_results) down.put(staged + first, tiles.pitch);
  write_tile(tiles, place, staged);
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
