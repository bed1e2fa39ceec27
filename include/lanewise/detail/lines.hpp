// Any strided array, seen as lines of equal length: the form in which reduce and scan take an axis.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>

namespace lanewise::detail {

/// Turns a flat index, last dimension fastest, into an offset in items. Dimensions that can be merged already are,
/// so a dense array has rank 1 and stride 1.
struct index_map {
  static constexpr int capacity = 8;

  int rank = 1;
  std::int64_t extents[capacity] = {1};
  std::int64_t strides[capacity] = {1};

  LANEWISE_HOST_DEVICE bool dense() const { return rank == 1 && strides[0] == 1; }

  /// The distance between most neighbours.
  LANEWISE_HOST_DEVICE std::int64_t inner_stride() const { return strides[rank - 1]; }

  LANEWISE_HOST_DEVICE std::int64_t operator()(std::int64_t index) const {
    std::int64_t offset = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int axis = rank - 1; axis > 0; --axis) {
      const std::int64_t outer = index / extents[axis];
      offset += (index - outer * extents[axis]) * strides[axis];
      index = outer;
    }
    return offset + index * strides[0];
  }
};

/// Item i of line l is at offset `start(l) + item(i)`.
struct lines {
  std::int64_t count = 1;
  std::int64_t length = 0;
  index_map start;
  index_map item;
};

struct reduce_layout {
  lines in;
  index_map out;  ///< From a line's number to its result.
};

struct scan_layout {
  lines in;
  lines out;
};

/// Dense lines at even distances, cut into tiles. Tile t is tile t % tiles_per_line of line t / tiles_per_line.
struct tiled_lines {
  std::int64_t count;
  std::int64_t length;
  std::int64_t in_stride;  ///< From one line to the next.
  std::int64_t out_stride;
  unsigned tiles_per_line;

  static tiled_lines make(const lines& in, const index_map& out_start, int tile_items) {
    return {in.count, in.length, in.start.strides[0], out_start.strides[0],
            static_cast<unsigned>(divide_up(in.length, tile_items))};
  }

  std::int64_t tiles() const { return count * tiles_per_line; }
};

}  // namespace lanewise::detail
