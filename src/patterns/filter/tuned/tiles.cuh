// How a pass is cut into tiles, and which one is this block's.
#pragma once

#include <lanewise/detail/pack.cuh>

#include <cstdint>

#include "patterns/filter/tuned/pass.hpp"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

/// Each thread makes this many packs of results: side by side if it sums along rows, and else one above the other.
inline constexpr int packs_per_thread = 8;

template <class Sum>
inline constexpr int run_items = packs_per_thread * pack<Sum>::count;

struct tiling {
  pass job;
  int rows, column_bits;  ///< Of a tile's results.
  /// A folded tile's rows are consecutive stretches of one row of the image: for signals, and images of few rows.
  bool folded;
  int thread_row_bits;  ///< Threads are numbered down the rows first, so that their loads meet in no bank.
  int lead;             ///< The items that are staged to the left of a tile: whole packs, to keep the alignment.
  int weight_columns;   ///< A row of weights, from there to the end of its last pack.
  int piece_rows, piece_columns;  ///< The weights whose items fit in shared memory at once.
  int pitch;                      ///< Of shared memory: an odd number of packs.
  int shared_items;
  unsigned across, down;
  bool one_plane;  ///< There is one batch, layer and plane.
  /// The tiles whose items all lie in the image along x and y, by their numbers across and down.
  unsigned inner_left, inner_across, inner_top, inner_down;
  int tap_step;                ///< Only every such weight of a row can be other than zero: 1, 3 or a pack.
  bool packed_in, packed_out;  ///< Whether rows are dense, and start on whole packs.

  __host__ __device__ int columns() const { return 1 << column_bits; }
  __host__ __device__ int fold() const { return folded ? columns() : 0; }
};

/// Takes the next digit, in base `size`, off a block's number.
__device__ inline unsigned take_digit(unsigned& number, unsigned size) {
  if (size == 1) return 0;
  const unsigned digit = number % size;
  number /= size;
  return digit;
}

struct tile_place {
  std::int64_t in_offset = 0, out_offset = 0;  ///< Of its batch and layer.
  std::int64_t z = 0, y, x;
  int rows, columns;  ///< Those that lie in the image. A folded tile's last row may have fewer.
  int items;          ///< From `x` to the end of the row or of the tile.
  bool inner;

  // Every warp works this out before its first load, so the common cases take short cuts.
  __device__ explicit tile_place(const tiling& tiles) : rows(tiles.rows), columns(tiles.columns()) {
    const pass& job = tiles.job;
    unsigned number = blockIdx.x;
    const std::int64_t layer = tiles.one_plane ? 0 : take_digit(number, job.layer.size);
    const unsigned across = take_digit(number, tiles.across);
    unsigned down = number;
    if (!tiles.one_plane) {
      down = take_digit(number, tiles.down);
      z = take_digit(number, job.z.size);
      in_offset = number * job.batch.in_stride + layer * job.layer.in_stride;
      out_offset = number * job.batch.out_stride + layer * job.layer.out_stride;
    }
    items = tiles.folded ? rows * columns : columns;
    x = std::int64_t{across} * items;
    y = std::int64_t{down} * (tiles.folded ? 1 : rows);
    inner = across - tiles.inner_left < tiles.inner_across && down - tiles.inner_top < tiles.inner_down;
    if (inner) return;
    items = static_cast<int>(smaller<std::int64_t>(job.row_items() - x, items));
    columns = smaller(items, columns);
    rows = tiles.folded ? ((items - 1) >> tiles.column_bits) + 1
                        : static_cast<int>(smaller<std::int64_t>(job.y.size - y, rows));
  }
};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
