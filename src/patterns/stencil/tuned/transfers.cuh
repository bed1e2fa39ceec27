// A tile's way from the grid to shared memory, and from registers back to the grid.
// Addresses are `opaque`, or the compiler would build each one from the grid's start, in a dozen instructions.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/ptx.cuh>

#include <climits>

#include "patterns/stencil/tuned/tile.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// Copies a tile with its halo. What lies outside the grid is left as it is: only cells that are kept lie next to it.
template <class Tile>
class tile_reader {
  using T = typename Tile::item;
  static constexpr int row_packs = Tile::stage_width / Tile::columns;
  static constexpr int packs = row_packs * Tile::stage_height;
  static constexpr int packs_each = divide_up(packs, Tile::threads);
  static constexpr int absent = INT_MIN;

 public:
  __device__ tile_reader(const cells<const T>& in, bool packed, const place<Tile>& at, std::int64_t slice)
      : in_(in),
        at_(at),
        corner_(in.data + slice * in.z_stride + at.y.origin * in.y_stride + at.x.origin),
        packed_(packed && (at.x.after % Tile::columns == 0 || at.x.after >= Tile::width + Tile::halo_x)) {
#pragma unroll
    for (int turn = 0; turn < packs_each; ++turn) {
      const int index = turn * Tile::threads + static_cast<int>(threadIdx.x);
      const int row = index / row_packs - Tile::halo_y;
      const int column = index % row_packs * Tile::columns - Tile::halo_x;
      const bool present = packed_ && index < packs && at.y.has(row) && at.x.has(column);
      offsets_[turn] = present ? row * static_cast<int>(in.y_stride) + column : absent;
    }
  }

  __device__ bool fills_stage() const {
    return at_.x.has(-Tile::halo_x) && at_.x.has(Tile::width + Tile::halo_x - 1) && at_.y.has(-Tile::halo_y) &&
           at_.y.has(Tile::height + Tile::halo_y - 1);
  }

  __device__ void start_copy(T* stage) {
    if (!packed_) return copy_cells(stage);
    const T* corner = opaque(corner_);
    T* to = stage + threadIdx.x * Tile::columns;
#pragma unroll
    for (int turn = 0; turn < packs_each; ++turn) {
      const int offset = offsets_[turn] = static_cast<int>(opaque(offsets_[turn]));
      const T* from = opaque(corner + offset);
      if (offset != absent) copy_async<pack_bytes>(to + turn * Tile::threads * Tile::columns, from);
    }
  }

  __device__ void advance() { corner_ = opaque(corner_ + in_.z_stride); }

 private:
  /// A warp to a row, or the whole block where there is only one.
  __device__ void copy_cells(T* stage) const {
    constexpr int across = Tile::dimensions == 3 ? warp_size : Tile::threads, down = Tile::threads / across;
    const unsigned thread = opaque(threadIdx.x);
    const int column = static_cast<int>(thread % across) - Tile::halo_x;
    const int columns_left = smaller(at_.x.after, Tile::width + Tile::halo_x) - column;
    const auto copy_row = [&](T* to, const T* from) {
#pragma unroll
      for (int skip = 0; skip < Tile::stage_width; skip += across) {
        if (skip < columns_left && (skip > 0 || column >= -at_.x.before)) copy_async<sizeof(T)>(to + skip, from + skip);
      }
    };
    if constexpr (Tile::dimensions == 2) return copy_row(stage + thread, opaque(corner_ + column));

    const int end_row = smaller(at_.y.after, Tile::height + Tile::halo_y);
    int row = static_cast<int>(thread / across) - smaller(at_.y.before, int{Tile::halo_y});
    const T* from = corner_ + row * in_.y_stride + column;
    T* to = stage + (row + Tile::halo_y) * Tile::stage_width + Tile::halo_x + column;
#pragma unroll 1
    for (; row < end_row; row += down, from += down * in_.y_stride, to += down * Tile::stage_width) {
      copy_row(to, from = opaque(from));
    }
  }

  const cells<const T>& in_;
  const place<Tile>& at_;
  const T* corner_;
  bool packed_;
  int offsets_[packs_each];
};

/// Writes the part of a tile that is inside both its margins and the grid.
template <class Tile>
class tile_writer {
  using T = typename Tile::item;

  // Where rows are not aligned, each warp deals its cells out again, so that neighbouring lanes write neighbours.
  static constexpr int warp_lanes = smaller(int{Tile::lanes}, int{warp_size});
  static constexpr int warp_rows = warp_size / warp_lanes * Tile::rows, warp_width = warp_lanes * Tile::columns;
  static constexpr int dealt_columns = warp_width / warp_size;
  static_assert(warp_width % warp_size == 0 && warp_rows * dealt_columns <= 16);

 public:
  __device__ tile_writer(const cells<T>& out, bool packed, const place<Tile>& at, std::int64_t slice)
      : out_(out), at_(at), packed_(packed && (at.x.after % Tile::columns == 0 || at.x.after > Tile::width)) {
    const int row = packed_ ? at.row : dealt_row(), column = packed_ ? at.column : dealt_column();
    first_ = out.data + slice * out.z_stride + (at.y.origin + row) * out.y_stride + at.x.origin + column;
    const auto writes = [&](int down, int across) {
      return at.y.writes(row + down, Tile::height, Tile::margin_y) &&
             at.x.writes(column + across, Tile::width, Tile::margin_x);
    };
#pragma unroll 1
    for (int store = 0; store < (packed_ ? Tile::rows : warp_rows * dealt_columns); ++store) {
      if (packed_ ? writes(store, 0) : writes(store / dealt_columns, store % dealt_columns * warp_size)) {
        stores_ |= flag(store);
      }
    }
  }

  /// Writes the next slice. `spare` has room for a tile, unless all rows are whole packs.
  __device__ void write(const patch<Tile>& mine, T* spare) {
    T* to = first_;
    first_ = opaque(first_ + out_.z_stride);
    const unsigned stores = stores_ = opaque(stores_);
    if (packed_) {
#pragma unroll
      for (int row = 0; row < Tile::rows; ++row, to += out_.y_stride) {
        to = opaque(to);
        if (stores & flag(row)) store_pack(to, mine.cells[row]);
      }
      return;
    }
#pragma unroll
    for (int row = 0; row < Tile::rows; ++row) {
      store_pack(spare + (at_.row + row) * Tile::width + at_.column, mine.cells[row]);
    }
    __syncwarp();  // The warp's rows are whole.
    const T* from = spare + dealt_row() * Tile::width + dealt_column();
#pragma unroll
    for (int row = 0; row < warp_rows; ++row, to += out_.y_stride) {
      to = opaque(to);
#pragma unroll
      for (int part = 0; part < dealt_columns; ++part) {
        const T cell = from[row * Tile::width + part * warp_size];
        if (stores & flag(row * dealt_columns + part)) to[part * warp_size] = cell;
      }
    }
  }

 private:
  __device__ int dealt_row() const { return at_.row / warp_rows * warp_rows; }
  __device__ int dealt_column() const { return at_.column / warp_width * warp_width + lane_index(); }

  const cells<T>& out_;
  const place<Tile>& at_;
  bool packed_;
  T* first_;
  unsigned stores_ = 0;  ///< A flag for each that is made.
};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
