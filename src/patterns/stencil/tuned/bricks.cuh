// One step with no marching: a thread loads a small brick of cells and their neighbours at once, and the caches serve
// what threads have in common. Short-lived blocks go through memory in order, which suits it better than the many
// streams of marching tiles do. That wins for a small radius, and for grids that would leave most of a tile empty.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>

#include <climits>
#include <cstdlib>

#include "patterns/stencil/tuned/tile.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// A thread's cells: one column, or a pack of them.
struct brick_choice {
  int slices = 0, rows = 1, columns = 1;
  int resident = 1;  ///< The blocks that a multiprocessor is to have registers for.
};

inline constexpr int brick_thread_bits = 7;

/// Blocks are numbered along x, down a band of rows, along z, and from band to band. A band's slices fit the cache.
template <class Sweep>
struct brickwork : Sweep {
  int x_bits, y_bits;  ///< Of a thread's number. The rest are for z.
  unsigned across, down_a_band, deep;
};

template <class Sweep, int Slices, int Rows, int Columns, int Resident>
__global__ void __launch_bounds__(1 << brick_thread_bits, Resident) step_bricks(const brickwork<Sweep> step) {
  using T = typename Sweep::item;
  using line = unpacked<T, Columns>;
  constexpr int radius = Sweep::radius, y_radius = Sweep::y_radius;
  constexpr int side_packs = divide_up(radius, Columns);
  const int depth = static_cast<int>(step.depth), width = static_cast<int>(step.width);
  const int height = y_radius > 0 ? static_cast<int>(step.height) : 1;

  const unsigned strip = blockIdx.x / step.across, layer = y_radius > 0 ? strip / step.down_a_band : strip;
  const unsigned band = y_radius > 0 ? layer / step.deep : 0;
  const auto number = [&](unsigned block, int first_bit, int bits) {
    return static_cast<int>((block << bits) + (threadIdx.x >> first_bit & ((1U << bits) - 1)));
  };
  const int z_bit = step.x_bits + step.y_bits;
  const int x = Columns * number(blockIdx.x - strip * step.across, 0, step.x_bits);
  const int y = y_radius > 0 ? Rows * number(strip + (band - layer) * step.down_a_band, step.x_bits, step.y_bits) : 0;
  const int z = Slices * number(layer - band * step.deep, z_bit, brick_thread_bits - z_bit);
  if (x >= width || y >= height || z >= depth) return;

  // Only cells that are kept have neighbours outside the grid, so any value will do for those.
  const auto within = [](int offset, int from, int last) {
    return offset < 0 ? larger(offset, -from) : offset > 0 ? smaller(offset, last - from) : 0;
  };
  const auto offset_in = [](const auto& all, int slice, int row) {
    return slice * static_cast<int>(all.z_stride) + row * static_cast<int>(all.y_stride);
  };
  const T* const first = opaque(&step.in(z, y, x));
  line around[Slices + 2 * radius][Rows + 2 * y_radius][1 + 2 * side_packs];
#pragma unroll
  for (int slice = -radius; slice < Slices + radius; ++slice) {
#pragma unroll
    for (int row = -y_radius; row < Rows + y_radius; ++row) {
#pragma unroll
      for (int side = -side_packs; side <= side_packs; ++side) {
        if ((slice < 0 || slice >= Slices) + (row < 0 || row >= Rows) + (side != 0) > 1) continue;  // Not in a star.
        const int offset = offset_in(step.in, within(slice, z, depth - 1), within(row, y, height - 1)) +
                           within(side * Columns, x, width - Columns);
        around[radius + slice][y_radius + row][side_packs + side] = pack<T, Columns>::load(first + offset).unpack();
      }
    }
  }

  // Bitwise, or the compiler would branch around each cell.
  const auto keeps = [](int cell, int extent, int reach) -> int {
    return reach > 0 && static_cast<unsigned>(cell - reach) >= static_cast<unsigned>(extent - 2 * reach);
  };
  line results[Slices][Rows];
#pragma unroll
  for (int cell = 0; cell < Slices * Rows * Columns; ++cell) {
    const int slice = cell / Columns / Rows, row = cell / Columns % Rows, column = cell % Columns;
    const auto at = [&](int dz, int dy, int dx) {
      const int along = side_packs * Columns + column + dx;
      return around[radius + slice + dz][y_radius + row + dy][along / Columns].items[along % Columns];
    };
    const T sum = step.next(at), old = at(0, 0, 0);
    const int kept =
        keeps(z + slice, depth, radius) | keeps(y + row, height, y_radius) | keeps(x + column, width, radius);
    results[slice][row].items[column] = kept ? old : sum;
  }
  T* const to = opaque(&step.out(z, y, x));
#pragma unroll
  for (int slice = 0; slice < Slices; ++slice) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      // Past the grid's end the last cells are loaded again, and kept. Storing them twice saves a branch.
      const int offset = offset_in(step.out, within(slice, z, depth - 1), within(row, y, height - 1));
      pack<T, Columns>::of(results[slice][row]).store(to + offset);
    }
  }
}

template <class Sweep>
brickwork<Sweep> brickwork_of(const Sweep& grids, brick_choice brick, std::int64_t band_bytes) {
  const auto bits_within = [](std::int64_t count, int most) {
    return bits_for(static_cast<int>(smaller<std::int64_t>(count, 1 << most)));
  };
  const std::int64_t across = grids.width / brick.columns, down = divide_up(grids.height, brick.rows);
  // A block is a warp wide, but where 2-D rows are so long that a part-filled block at the end of each costs little.
  const bool wide = Sweep::dimensions == 2 && across >= 8 << brick_thread_bits;
  const int x_bits = bits_within(across, wide ? brick_thread_bits : bits_for(warp_size));
  const int y_bits = bits_within(down, brick_thread_bits - x_bits);
  const std::int64_t slice_bytes = grids.height * grids.width * std::int64_t{sizeof(typename Sweep::item)};
  const std::int64_t bands = divide_up(slice_bytes, band_bytes);
  return {grids,
          x_bits,
          y_bits,
          static_cast<unsigned>(divide_up(across, 1 << x_bits)),
          static_cast<unsigned>(divide_up(divide_up(down, 1 << y_bits), bands)),
          static_cast<unsigned>(divide_up(grids.depth, brick.slices << (brick_thread_bits - x_bits - y_bits)))};
}

/// Whether the kernel's ints can hold every place and offset, and rows are whole packs if the brick has those.
template <class Sweep>
bool suits(brick_choice brick, const Sweep& grids) {
  const auto fits = [&](const auto& all) {
    const std::int64_t reach =
        (brick.slices + Sweep::radius) * std::abs(all.z_stride) + (brick.rows + Sweep::radius) * std::abs(all.y_stride);
    return reach < INT_MAX / 2 && (brick.columns == 1 || rows_start_on_packs(all));
  };
  return larger(grids.depth, larger(grids.height, grids.width)) < INT_MAX / 4 && grids.width % brick.columns == 0 &&
         fits(grids.in) && fits(grids.out);
}

/// Returns false if there is no such brick, or it does not suit.
template <brick_choice (*Choose)(star), class Sweep>
bool launch_bricks(const call& run, const Sweep& grids, std::int64_t band_bytes) {
  constexpr brick_choice brick = Choose(star_of<Sweep>);
  if constexpr (brick.slices > 0) {
    if (!suits(brick, grids)) return false;
    const brickwork<Sweep> plan = brickwork_of(grids, brick, band_bytes);
    const std::int64_t bands = divide_up(grids.height, std::int64_t{plan.down_a_band} * brick.rows << plan.y_bits);
    launch(run, step_bricks<Sweep, brick.slices, brick.rows, brick.columns, brick.resident>,
           {bands * plan.deep * plan.down_a_band * plan.across, 1 << brick_thread_bits}, plan);
  }
  return brick.slices > 0;
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
