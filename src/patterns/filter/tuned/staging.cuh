// Brings the items that a tile needs into shared memory, as sums. The rectangle of them that lies inside the image is
// copied with no thought of borders; only the frame around it, where there is one, asks what stands there.
#pragma once

#include <lanewise/detail/async_copy.cuh>

#include <type_traits>

#include "patterns/filter/borders.hpp"
#include "patterns/filter/tuned/conversions.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

/// The items to stage. They start at this place in the image, which may be outside it.
struct region {
  std::int64_t z, y, x;
  int rows, columns;
};

struct rectangle {
  int top, left, rows, columns;
};

/// The items of `rows` × `columns` that are not `inside`: first the rows above and below it, then the columns beside
/// it.
struct frame {
  struct place {
    int row, column;
  };

  int rows, columns;
  rectangle inside;

  __device__ unsigned in_bands() const { return (rows - inside.rows) * columns; }
  __device__ unsigned size() const { return in_bands() + inside.rows * (columns - inside.columns); }

  __device__ place operator[](unsigned index) const {
    const bool in_band = index < in_bands();
    const unsigned number = in_band ? index : index - in_bands();
    const unsigned width = in_band ? columns : columns - inside.columns;
    const int row = number / width;
    const int column = number % width;
    if (in_band) return {row < inside.top ? row : row + inside.rows, column};
    return {row + inside.top, column < inside.left ? column : column + inside.columns};
  }
};

/// A thread keeps its place in the row and goes down. It moves a pack at a time, or if rows are not packed, as many
/// items, spread out so that neighbouring threads read neighbours.
template <bool Packed, class In, class Sum>
__device__ void copy_rectangle(const In* from, std::int64_t row_stride, std::int64_t item_stride, Sum* to, int pitch,
                               int rows, int columns) {
  constexpr int count = pack<Sum>::count;
  const unsigned across = columns / count;
  const int step = blockDim.x / across;
  int row = threadIdx.x / across;
  if (row >= step) return;
  const int column = threadIdx.x % across * (Packed ? count : 1);
  from += row * row_stride + (Packed ? column : column * item_stride);
  to += row * pitch + column;

  if constexpr (std::is_same_v<In, Sum>) {
#pragma unroll 4
    for (; row < rows; row += step, from += step * row_stride, to += step * pitch) {
      if constexpr (Packed) {
        copy_async<pack_bytes>(to, from);
      } else {
#pragma unroll
        for (int item = 0; item < count; ++item) {
          copy_async<sizeof(Sum)>(to + item * across, from + item * across * item_stride);
        }
      }
    }
  } else {
    constexpr int in_flight = Packed ? 6 : 3;
#pragma unroll 1
    for (; row < rows; row += in_flight * step) {
      std::conditional_t<Packed, pack<In, count>, unpacked<In, count>> loaded[in_flight] = {};
#pragma unroll
      for (int next = 0; next < in_flight; ++next, from += step * row_stride) {
        if (row + next * step >= rows) continue;
        if constexpr (Packed) {
          loaded[next] = pack<In, count>::load(from);
        } else {
#pragma unroll
          for (int item = 0; item < count; ++item) loaded[next].items[item] = from[item * across * item_stride];
        }
      }
#pragma unroll
      for (int next = 0; next < in_flight; ++next, to += step * pitch) {
        if (row + next * step >= rows) continue;
        if constexpr (Packed) {
          pack<Sum>::of(to_sums<Sum>(loaded[next])).store(to);
        } else {
#pragma unroll
          for (int item = 0; item < count; ++item) to[item * across] = to_sum<Sum>(loaded[next].items[item]);
        }
      }
    }
  }
}

/// Which item of a row stands at `index`, or -1 for the fill.
__device__ inline std::int64_t source_item(const pass& job, std::int64_t index) {
  if (index >= 0 && index < job.row_items()) return index;
  if (job.channels == 1) return source_index(index, job.x.size, job.mode);
  const auto past = static_cast<unsigned>(index < 0 ? -1 - index : index - job.row_items());
  const std::int64_t pixels = past / job.channels;
  const std::int64_t pixel = index < 0 ? -1 - pixels : job.x.size + pixels;
  const std::int64_t source = source_index(pixel, job.x.size, job.mode);
  return source < 0 ? -1 : index + (source - pixel) * job.channels;
}

/// `z` is the source's, or -1.
template <class Sum>
__device__ void fill_frame(const tiling& tiles, std::int64_t offset, std::int64_t z, const region& wanted,
                           const rectangle& inside, Sum* staged) {
  const pass& job = tiles.job;
  const frame around{wanted.rows, wanted.columns, inside};
#pragma unroll 1
  for (unsigned index = threadIdx.x; index < around.size(); index += blockDim.x) {
    const auto [row, column] = around[index];
    const std::int64_t y = source_index(wanted.y + (tiles.folded ? 0 : row), job.y.size, job.mode);
    const std::int64_t x = source_item(job, wanted.x + row * tiles.fold() + column);
    Sum* const to = staged + row * tiles.pitch + column;
    if ((z | y | x) < 0) {
      *to = static_cast<Sum>(job.fill);
      continue;
    }
    const std::int64_t source = offset + z * job.z.in_stride + y * job.y.in_stride + x * job.x.in_stride;
    with_item_type<Sum>(job.in_type, [&]<class In>(In) {
      const In* const from = static_cast<const In*>(job.in) + source;
      if constexpr (std::is_same_v<In, Sum>) {
        copy_async<sizeof(Sum)>(to, from);
      } else {
        *to = to_sum<Sum>(*from);
      }
    });
  }
}

/// The part of a region that is inside the image, in whole packs. `row_exists` matters only to a folded tile.
template <class Sum>
__device__ rectangle inside_of(const tiling& tiles, const region& wanted, bool row_exists) {
  const auto cut = [](std::int64_t value, int low, int high) {
    return static_cast<int>(clamped<std::int64_t>(value, low, high));
  };
  const std::int64_t to_end = tiles.job.row_items() - wanted.x;
  if (tiles.folded) {
    const int top = cut(-(wanted.x >> tiles.column_bits), 0, wanted.rows);
    const int bottom = cut(((to_end - wanted.columns) >> tiles.column_bits) + 1, top, wanted.rows);
    return {top, 0, row_exists ? bottom - top : 0, wanted.columns};
  }
  const int top = cut(-wanted.y, 0, wanted.rows);
  const int left = cut(-wanted.x, 0, wanted.columns);
  return {top, left, cut(tiles.job.y.size - wanted.y, top, wanted.rows) - top,
          cut(to_end & -pack<Sum>::count, left, wanted.columns) - left};
}

/// Threads work on the whole of a tile, even where it hangs over the image's edge. This gives them zeros to work on.
template <class Sum>
__device__ void clear_overhang(const tiling& tiles, const tile_place& place, Sum* staged) {
  if (place.rows == tiles.rows && place.columns == tiles.columns()) return;
  for (int item = threadIdx.x * pack<Sum>::count; item < tiles.shared_items; item += blockDim.x * pack<Sum>::count) {
    pack<Sum>{}.store(staged + item);
  }
  __syncthreads();  // No zero lands on top of an item.
}

/// Stages what lies under `rows` × `columns` of the weights in plane `z`, from row `y` and column `x` of them on.
template <class Sum>
__device__ void stage(const tiling& tiles, const tile_place& place, int z, int y, int x, int rows, int columns,
                      Sum* staged) {
  const pass& job = tiles.job;
  const region wanted{place.z - job.z.before + z, place.y - job.y.before + y, place.x - tiles.lead + x,
                      place.rows + rows - 1, round_up(place.columns, pack<Sum>::count) + columns};
  const std::int64_t source_z = job.z.count == 1 ? wanted.z : source_index(wanted.z, job.z.size, job.mode);
  std::int64_t source_y = wanted.y;
  rectangle inside{0, 0, wanted.rows, wanted.columns};
  if (!place.inner) {
    if (tiles.folded) source_y = source_index(wanted.y, job.y.size, job.mode);
    inside = inside_of<Sum>(tiles, wanted, source_y >= 0);
  }
  if (source_z < 0 || inside.columns == 0) inside.rows = 0;

  if (inside.rows > 0) {
    const std::int64_t row_stride = tiles.folded ? tiles.columns() * job.x.in_stride : job.y.in_stride;
    const std::int64_t first = place.in_offset + source_z * job.z.in_stride + source_y * job.y.in_stride +
                               inside.top * row_stride + (wanted.x + inside.left) * job.x.in_stride;
    Sum* const to = staged + inside.top * tiles.pitch + inside.left;
    with_item_type<Sum>(job.in_type, [&]<class In>(In) {
      const In* const from = static_cast<const In*>(job.in) + first;
      if (tiles.packed_in) {
        copy_rectangle<true>(from, row_stride, 1, to, tiles.pitch, inside.rows, inside.columns);
      } else {
        copy_rectangle<false>(from, row_stride, job.x.in_stride, to, tiles.pitch, inside.rows, inside.columns);
      }
    });
  }
  if (!place.inner || source_z < 0) fill_frame(tiles, place.in_offset, source_z, wanted, inside, staged);
  close_copy_group();
  wait_for_copy_groups<0>();
  __syncthreads();  // Every thread's items have arrived.
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
