// Square filters of a few weights need no shared memory and no barrier. A thread reads its pack and the items beside it
// from each row straight into registers, and the cache serves what its neighbours read too. The thin frame where that
// would cross a border is left to a few blocks that make an item a thread, by the same sums in the same order.
#pragma once

#include "patterns/filter/tuned/staging.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

inline constexpr int small_threads = 128;

template <class T, int Channels, int Radius, bool Separable>
struct small_filter {
  using item = T;
  static constexpr int channels = Channels, radius = Radius, side = 2 * Radius + 1;
  static constexpr bool separable = Separable;
  static constexpr int columns = sizeof(T) == 4 ? 4 : 8;  ///< Of a thread's results.
  static constexpr int rows = sizeof(T) == 4 && Radius == 1 ? 4 : 8;
  static constexpr int halo = power_of_two_above(Radius * Channels);
  /// Integers are never NaN, so a zero may multiply them. Only the smallest filter of floats has time to ask.
  static constexpr bool skips_zeros = std::is_floating_point_v<T> && Radius == 1 && !Separable;
  static_assert(halo <= columns);

  float weights[Separable ? 2 : side][side];  ///< A blur has the row's and then the column's.

  /// Adds row `y` of the window, whose items are `item_at(x)`, to one sum.
  template <class Items>
  __device__ void add_row(float& sum, int y, Items item_at) const {
    float row_sum = 0;
    float& to = Separable ? row_sum : sum;
#pragma unroll
    for (int x = 0; x < side; ++x) {
      const float weight = weights[Separable ? 0 : y][x];
      if (!skips_zeros || weight != 0) to += weight * item_at(x);
    }
    if (Separable) sum += weights[1][y] * row_sum;
  }
};

/// The frame's blocks come first in each image, and then those of the inside.
struct small_tiling {
  pass job;
  int inside_rows;   ///< From row `radius` on.
  int inside_packs;  ///< From the second on.
  unsigned frame_blocks, across, image_blocks;
  int across_bits;  ///< Of the threads in a block.
};

template <class Filter, class T>
__device__ void filter_inside(const Filter& filter, const T* __restrict__ in, std::int64_t in_stride,
                              T* __restrict__ out, std::int64_t out_stride, result_maker& results) {
  constexpr int columns = Filter::columns;
  constexpr int halo = Filter::halo;
  constexpr int staged_rows = Filter::rows + Filter::side - 1;
  // Loads start as early as there are registers for. Those beside the pack mostly hit the cache, and can wait.
  constexpr int rows_ahead = halo * sizeof(T) <= 4 || sizeof(T) == 1 ? staged_rows : 3;
  pack<T, columns> middles[staged_rows];
  pack<T, halo> lefts[staged_rows];
  pack<T, halo> rights[staged_rows];
  const auto load_sides = [&](int row) {
    lefts[row] = pack<T, halo>::load(in + row * in_stride - halo);
    rights[row] = pack<T, halo>::load(in + row * in_stride + columns);
  };
#pragma unroll
  for (int row = 0; row < staged_rows; ++row) {
    middles[row] = pack<T, columns>::load(in + row * in_stride);
    if (row < rows_ahead) load_sides(row);
  }

  float sums[Filter::rows][columns] = {};
#pragma unroll
  for (int row = 0; row < staged_rows; ++row) {
    if (row + rows_ahead < staged_rows) load_sides(row + rows_ahead);
    const auto left = to_sums<float>(lefts[row]);
    const auto middle = to_sums<float>(middles[row]);
    const auto right = to_sums<float>(rights[row]);
    float window[halo + columns + halo];
#pragma unroll
    for (int item = 0; item < halo; ++item) {
      window[item] = left.items[item];
      window[halo + columns + item] = right.items[item];
    }
#pragma unroll
    for (int item = 0; item < columns; ++item) window[halo + item] = middle.items[item];

#pragma unroll
    for (int y = 0; y < Filter::side; ++y) {
      if (row - y < 0 || row - y >= Filter::rows) continue;
#pragma unroll
      for (int column = 0; column < columns; ++column) {
        filter.add_row(sums[row - y][column], y,
                       [&](int x) { return window[halo + column + (x - Filter::radius) * Filter::channels]; });
      }
    }
    const int finished = row - (Filter::side - 1);
    if (finished >= 0) results.packed<T>(sums[finished]).store(out + finished * out_stride);
  }
}

/// Item `index` of the rows above and below the inside, and then of the columns beside it.
template <class Filter, class T>
__device__ void filter_frame(const Filter& filter, const small_tiling& tiles, const T* in, T* out, unsigned index,
                             result_maker& results) {
  const pass& job = tiles.job;
  const rectangle inside{Filter::radius, Filter::columns, tiles.inside_rows, tiles.inside_packs * Filter::columns};
  const frame around{static_cast<int>(job.y.size), static_cast<int>(job.row_items()), inside};
  if (index >= around.size()) return;
  const auto [row, column] = around[index];
  int columns[Filter::side];
#pragma unroll
  for (int x = 0; x < Filter::side; ++x) {
    columns[x] = static_cast<int>(source_item(job, column + (x - Filter::radius) * Filter::channels));
  }
  float sum = 0;
#pragma unroll
  for (int y = 0; y < Filter::side; ++y) {
    const std::int64_t source = source_index(row + y - Filter::radius, job.y.size, job.mode);
    filter.add_row(sum, y, [&](int x) {
      if (source < 0 || columns[x] < 0) return static_cast<float>(job.fill);
      return to_sum<float>(in[source * job.y.in_stride + columns[x] * job.x.in_stride]);
    });
  }
  out[row * job.y.out_stride + column * job.x.out_stride] = results.one<T>(sum);
}

template <class Filter>
__global__ void __launch_bounds__(small_threads, 4)
    filter_small(const __grid_constant__ small_tiling tiles, const __grid_constant__ Filter filter) {
  using T = typename Filter::item;
  const pass& job = tiles.job;
  unsigned image = blockIdx.x;
  unsigned block = take_digit(image, tiles.image_blocks);
  const T* const in = static_cast<const T*>(job.in) + image * job.batch.in_stride;
  T* const out = static_cast<T*>(job.out) + image * job.batch.out_stride;

  result_maker results(job);
  if (block < tiles.frame_blocks) {
    filter_frame(filter, tiles, in, out, block * small_threads + threadIdx.x, results);
  } else {
    block -= tiles.frame_blocks;
    const int across = 1 << tiles.across_bits;
    const int my_pack = take_digit(block, tiles.across) * across + (threadIdx.x & (across - 1));
    const int row = (block * (small_threads >> tiles.across_bits) + (threadIdx.x >> tiles.across_bits)) * Filter::rows;
    const int column = my_pack * Filter::columns;
    if (my_pack >= 1 && my_pack <= tiles.inside_packs && row < tiles.inside_rows) {
      filter_inside(filter, in + row * job.y.in_stride + column, job.y.in_stride,
                    out + (row + Filter::radius) * job.y.out_stride + column, job.y.out_stride, results);
    }
  }
  if constexpr (!std::is_floating_point_v<T>) results.report();
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
