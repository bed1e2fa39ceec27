// Where a thread finds the neighbours of its cells within a slice.
#pragma once

#include "patterns/stencil/tuned/level.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// For the first step they are all in the copy of the slice.
template <class Tile, class T>
__device__ window<Tile> window_from_stage(const T* stage, const place<Tile>& at) {
  const T* own = stage + (at.row + Tile::halo_y) * Tile::stage_width + at.column + Tile::halo_x;
  window<Tile> around;
#pragma unroll
  for (int row = -Tile::halo_y; row < Tile::rows + Tile::halo_y; ++row) {
#pragma unroll
    for (int column = -Tile::halo_x; column < Tile::columns + Tile::halo_x; column += Tile::columns) {
      if (column != 0 && (row < 0 || row >= Tile::rows)) continue;
      load_pack<T, Tile::columns>(&around.at(row, column), own + row * Tile::stage_width + column);
    }
  }
  return around;
}

/// For later steps, each team leaves its first and last rows in `rims` for the teams above and below.
template <class Tile, class T>
__device__ void publish_rim(T* rims, const patch<Tile>& mine, const place<Tile>& at) {
  T* first = rims + at.team * Tile::team_rim_items + at.column;
  T* last = first + Tile::halo_y * Tile::width;
#pragma unroll
  for (int row = 0; row != Tile::halo_y; ++row) {
    store_pack(first + row * Tile::width, mine.cells[row]);
    store_pack(last + row * Tile::width, mine.cells[Tile::rows - Tile::halo_y + row]);
  }
}

/// Neighbours along x then come by shuffles. A thread on the tile's rim gets wrong ones, which spoil only the margin.
template <class Tile, class T>
__device__ window<Tile> window_from_threads(const T* rims, const patch<Tile>& mine, const place<Tile>& at) {
  constexpr int columns = Tile::columns;
  const T* above = rims + larger(at.team - 1, 0) * Tile::team_rim_items + Tile::halo_y * Tile::width + at.column;
  const T* below = rims + smaller(at.team + 1, Tile::teams - 1) * Tile::team_rim_items + at.column;
  window<Tile> around;
#pragma unroll
  for (int row = 0; row != Tile::halo_y; ++row) {
    load_pack<T, columns>(&around.at(row - Tile::halo_y, 0), above + row * Tile::width);
    load_pack<T, columns>(&around.at(row + Tile::rows, 0), below + row * Tile::width);
  }
#pragma unroll
  for (int row = 0; row < Tile::rows; ++row) {
    const T* cells = mine.cells[row];
#pragma unroll
    for (int column = 0; column < columns; ++column) around.at(row, column) = cells[column];
#pragma unroll
    for (int k = 0; k < Tile::radius; ++k) {
      around.at(row, -1 - k) = __shfl_up_sync(all_lanes, cells[columns - 1 - k % columns], 1 + k / columns);
      around.at(row, columns + k) = __shfl_down_sync(all_lanes, cells[k % columns], 1 + k / columns);
    }
  }
  return around;
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
