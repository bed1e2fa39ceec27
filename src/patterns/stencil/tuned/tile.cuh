// How a pass is cut up: each block marches one tile along z, through a stretch of the grid's slices. As in sweep.hpp,
// those of a 2-D grid are one row high.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

#include "patterns/stencil/sweep.hpp"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// What a policy chooses by.
struct star {
  int dimensions, radius, item_bytes;
};

template <class Sweep>
inline constexpr star star_of{Sweep::dimensions, Sweep::radius, sizeof(typename Sweep::item)};

/// What is chosen about a tile. A team is `lanes` threads side by side, each with one pack from each of `rows` rows.
struct tile_choice {
  int levels = 0;  ///< The most steps in a pass.
  int lanes = 0;
  int teams = 1;
  int rows = 1;
  int stages = 0;    ///< The slices in shared memory: the one in use, and those on their way.
  int resident = 1;  ///< The blocks that a multiprocessor is to have registers for.
};

/// All that follows from the choice.
template <class Sweep, int Levels, int Lanes, int Teams, int Rows, int Stages, int Resident>
struct tile_shape {
  using sweep = Sweep;
  using item = typename Sweep::item;
  static constexpr int dimensions = Sweep::dimensions, radius = Sweep::radius;
  static constexpr int levels = Levels, lanes = Lanes, teams = Teams, rows = Rows, stages = Stages, resident = Resident;

  static constexpr int threads = lanes * teams;
  static constexpr int columns = pack<item>::count;  ///< Of a thread.
  static constexpr int width = lanes * columns, height = teams * rows;

  /// The cells around the tile that its first step reads.
  static constexpr int halo_x = round_up(radius, columns), halo_y = Sweep::y_radius;
  static constexpr int stage_width = width + 2 * halo_x, stage_height = height + 2 * halo_y;
  static constexpr int stage_items = stage_width * stage_height;

  /// Each later step spoils the tile's rim, so tiles overlap by two margins. At an edge of the grid nothing is spoilt.
  static constexpr int margin_x = round_up((levels - 1) * radius, columns), margin_y = (levels - 1) * halo_y;
  static constexpr int step_x = width - 2 * margin_x, step_y = height - 2 * margin_y;

  /// A slice of the result is ready when the slice this far ahead of it has been read.
  static constexpr int lag = levels * radius;

  /// For each later step, the first and last rows of each team, twice over.
  static constexpr int team_rim_items = 2 * halo_y * width;
  static constexpr int rim_items = 2 * (levels - 1) * teams * team_rim_items;

  /// Unaligned output goes through a tile of its own.
  static constexpr int shared_bytes(bool packed_output) {
    return (stages * stage_items + rim_items + (packed_output ? 0 : width * height)) * int{sizeof(item)};
  }

  static_assert(threads % warp_size == 0 && step_x > 0 && step_y > 0 && stages >= 2 && lag < 32 &&
                rows * columns <= 16);
  static_assert(levels == 1 || (lanes <= warp_size && rows >= halo_y), "later steps reach only so far for neighbours");
};

template <class Sweep, tile_choice (*Choose)(star)>
struct chosen_tile {
  static constexpr tile_choice choice = Choose(star_of<Sweep>);
  static constexpr bool exists = choice.levels > 0;
  using shape =
      tile_shape<Sweep, choice.levels, choice.lanes, choice.teams, choice.rows, choice.stages, choice.resident>;
};

template <class T>
bool rows_start_on_packs(const cells<T>& all) {
  constexpr int count = items_per_pack(sizeof(T));
  return reinterpret_cast<std::uintptr_t>(all.data) % pack_bytes == 0 && all.z_stride % count == 0 &&
         all.y_stride % count == 0;
}

/// One launch.
template <class Sweep>
struct march : Sweep {
  /// Every row starts on a pack, and offsets within a tile fit in an int.
  bool packed_in, packed_out;
  unsigned tiles_across, tiles_down;
  int stretch;  ///< The slices that a block writes.
  int steps;
};

/// A thread's cells of one slice.
template <class Tile>
struct patch {
  typename Tile::item cells[Tile::rows][Tile::columns];
};

/// One of sixteen flags in a word. An instruction turns several bits of a byte into predicates, but not its first.
__device__ constexpr unsigned flag(int number) { return 2U << (number / 4 * 8 + number % 4); }

template <class T, int Count>
__device__ void load_pack(T* to, const T* from) {
  const unpacked<T, Count> loaded = pack<T>::load(from).unpack();
#pragma unroll
  for (int item = 0; item < Count; ++item) to[item] = loaded.items[item];
}

template <class T, int Count>
__device__ void store_pack(T* to, const T (&from)[Count]) {
  pack<T>::of(bit_copy<unpacked<T, Count>>(from)).store(to);
}

/// Where a tile lies along x or y.
struct tile_span {
  std::int64_t origin;
  /// From the tile's first cell to the grid's edges, but no more than `far`.
  int before, after;
  static constexpr int far = 1 << 20;

  __device__ tile_span(std::int64_t first, std::int64_t extent)
      : origin(first),
        before(static_cast<int>(smaller<std::int64_t>(first, far))),
        after(static_cast<int>(smaller<std::int64_t>(extent - first, far))) {}

  __device__ bool has(int cell) const { return cell >= -before && cell < after; }
  __device__ bool keeps(int cell, int radius) const { return cell < radius - before || cell >= after - radius; }

  /// Whether the cell is this tile's to write, and not a neighbour's.
  __device__ bool writes(int cell, int size, int margin) const {
    return cell >= (before == 0 ? 0 : margin) && cell < (after <= size ? after : size - margin);
  }
};

/// Where a block's tile is in a slice, and a thread's patch in the tile.
template <class Tile>
struct place {
  tile_span x, y;
  int team = static_cast<int>(threadIdx.x / Tile::lanes);
  int row = team * Tile::rows;
  int column = static_cast<int>(threadIdx.x % Tile::lanes) * Tile::columns;

  __device__ explicit place(const march<typename Tile::sweep>& pass)
      : x(std::int64_t{blockIdx.x % pass.tiles_across} * Tile::step_x, pass.width),
        y(std::int64_t{blockIdx.x / pass.tiles_across % pass.tiles_down} * Tile::step_y, pass.height) {}
};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
