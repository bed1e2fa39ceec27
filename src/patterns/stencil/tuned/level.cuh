// One step, as a stage of a pipeline: slices go in one at a time, and come out a radius later.
#pragma once

#include "patterns/stencil/arithmetic.hpp"
#include "patterns/stencil/tuned/tile.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// A patch with its neighbours along x and y. The corners are never set or read.
template <class Tile>
struct window {
  using T = typename Tile::item;
  T cells[Tile::rows + 2 * Tile::halo_y][Tile::columns + 2 * Tile::halo_x];

  __device__ T& at(int row, int column) { return cells[row + Tile::halo_y][column + Tile::halo_x]; }
  __device__ T at(int row, int column) const { return cells[row + Tile::halo_y][column + Tile::halo_x]; }

  __device__ patch<Tile> middle() const {
    patch<Tile> own;
#pragma unroll
    for (int row = 0; row < Tile::rows; ++row) {
#pragma unroll
      for (int column = 0; column < Tile::columns; ++column) own.cells[row][column] = at(row, column);
    }
    return own;
  }
};

/// What a thread remembers for a step: the last slices that came in, and the sums that their cells have so far.
/// The newest is first. Each slice is given to `finish_oldest`, and then to `begin`.
template <class Tile>
class level {
  using T = typename Tile::item;
  static constexpr int radius = Tile::radius;

 public:
  /// Adds a slice to the sums, which completes the oldest. `kept` has a bit for each cell of it that is not to change.
  __device__ patch<Tile> finish_oldest(const patch<Tile>& arrived, const T* weights, unsigned kept) {
    patch<Tile> done;
#pragma unroll
    for (int row = 0; row < Tile::rows; ++row) {
#pragma unroll
      for (int column = 0; column < Tile::columns; ++column) {
        T* sums = sums_[row][column];
        const T cell = arrived.cells[row][column];
        const T sum = add_later_slice(sums[radius - 1], weights[radius], cell);
        done.cells[row][column] = kept & flag(row * Tile::columns + column) ? past_[row][column][radius - 1] : sum;
#pragma unroll
        for (int k = radius - 1; k > 0; --k) sums[k] = add_later_slice(sums[k - 1], weights[k], cell);
      }
    }
    return done;
  }

  /// Starts the sums of that slice's own cells.
  __device__ void begin(const window<Tile>& around, const T* weights) {
#pragma unroll
    for (int row = 0; row < Tile::rows; ++row) {
#pragma unroll
      for (int column = 0; column < Tile::columns; ++column) {
        T* past = past_[row][column];
        sums_[row][column][0] = sum_up_to_own_slice(Tile::dimensions, radius, weights, [&](int slice, int dy, int dx) {
          return slice < 0 ? past[-slice - 1] : around.at(row + dy, column + dx);
        });
#pragma unroll
        for (int k = radius - 1; k > 0; --k) past[k] = past[k - 1];
        past[0] = around.at(row, column);
      }
    }
  }

 private:
  T past_[Tile::rows][Tile::columns][radius] = {};
  T sums_[Tile::rows][Tile::columns][radius] = {};
};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
