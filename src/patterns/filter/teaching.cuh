// What the teaching rungs share: an image with its border, the tile that a block makes, and reasons to decline.
#pragma once

#include <cstdint>

#include "patterns/filter/borders.hpp"
#include "patterns/filter/problem.hpp"
#include "patterns/filter/upload.cuh"
#include "patterns/filter/weights.hpp"
#include "patterns/pixels.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

inline constexpr int usual_threads = 256;

/// The sides of a box, or a place in one. An image has a z of 1, and a line a y of 1 too.
struct box {
  int z;
  int y;
  int x;

  LANEWISE_HOST_DEVICE std::int64_t size() const { return std::int64_t{z} * y * x; }
  __device__ int index_of(int layer, int row, int column) const { return (layer * y + row) * x + column; }
};

/// Where a block's tile starts.
struct tile_corner {
  std::int64_t batch;
  std::int64_t channel;
  std::int64_t z;
  std::int64_t y;
  std::int64_t x;

  template <class Void>
  __device__ std::int64_t offset_in(const grid<Void>& array) const {
    return batch * array.batch_stride + channel * array.channel_stride + z * array.z_stride + y * array.y_stride +
           x * array.x_stride;
  }
};

/// Each block makes one channel of one tile. The grid has one dimension, because the others end at 65,535 blocks, and
/// these functions stand in for the y and z of `blockIdx` and `threadIdx`.
struct tiling {
  box tile;
  box threads;
  box tiles;  ///< How many lie along each axis.
  std::int64_t blocks;

  /// Tiles are cut down to the array's sides, and a block to the whole rows of threads that fit in a tile.
  tiling(const problem& job, box sides, int block_size) {
    const auto cut = [](int side, std::int64_t most) { return static_cast<int>(smaller<std::int64_t>(side, most)); };
    tile = {cut(sides.z, job.depth), cut(sides.y, job.height), cut(sides.x, job.width)};
    threads.x = smaller(tile.x, block_size);
    threads.y = smaller(tile.y, block_size / threads.x);
    threads.z = smaller(tile.z, block_size / threads.x / threads.y);
    const std::int64_t deep = divide_up(job.depth, tile.z);
    const std::int64_t down = divide_up(job.height, tile.y);
    const std::int64_t across = divide_up(job.width, tile.x);
    tiles = {cut(INT32_MAX, deep), cut(INT32_MAX, down), cut(INT32_MAX, across)};
    blocks = job.batches * deep * down * across * job.channels;
  }

  launch_shape shape(int shared_bytes = 0) const { return {blocks, static_cast<int>(threads.size()), shared_bytes}; }

  __device__ box thread() const {
    const int row = threadIdx.x / threads.x;
    return {row / threads.y, row % threads.y, static_cast<int>(threadIdx.x % threads.x)};
  }

  /// Lays the block over a box again and again until it is covered, and calls `visit(place)` where this thread lands.
  template <class Visit>
  __device__ void for_own_places(const box& sides, const Visit& visit) const {
    const box first = thread();
    for (int z = first.z; z < sides.z; z += threads.z) {
      for (int y = first.y; y < sides.y; y += threads.y) {
        for (int x = first.x; x < sides.x; x += threads.x) visit(box{z, y, x});
      }
    }
  }

  __device__ tile_corner corner(const problem& job) const {
    const auto channels = static_cast<unsigned>(job.channels);
    const unsigned place = blockIdx.x / channels;
    const unsigned row = place / tiles.x;
    const unsigned layer = row / tiles.y;
    return {layer / tiles.z, blockIdx.x % channels, std::int64_t{layer % tiles.z} * tile.z,
            std::int64_t{row % tiles.y} * tile.y, std::int64_t{place % tiles.x} * tile.x};
  }
};

/// A tile as large as the block, in rows of a warp's width.
inline tiling thread_per_result(const problem& job) {
  const int block_size = block_size_or(job.rung, usual_threads);
  const tiling fitted(job, {block_size, block_size, job.depth * job.height == 1 ? block_size : 32}, block_size);
  return {job, fitted.threads, block_size};
}

/// A line, a square or a cube of side `.tile`, with 512 or 1,024 results unless that is given.
inline tiling tiles_with_side(const problem& job) {
  const int side = tile_or(job.rung, job.depth > 1 ? 8 : job.height > 1 ? 32 : 1024);
  return {job, {side, side, side}, block_size_or(job.rung, usual_threads)};
}

/// One channel of the input, with places counted from a tile's corner. Past its edges lies the border.
template <class T>
class bordered_source {
 public:
  struct row {
    const problem& job;
    const T* first;
    std::int64_t left;
    bool filled;  ///< It lies in a constant border.

    __device__ float operator[](int x) const {
      const std::int64_t column = source_index(left + x, job.width, job.mode);
      return filled || column < 0 ? static_cast<float>(job.fill) : first[column * job.in.x_stride];
    }
  };

  __device__ bordered_source(const problem& job, const tile_corner& corner)
      : job_(job),
        corner_(corner),
        first_(static_cast<const T*>(job.in.data) + corner.batch * job.in.batch_stride +
               corner.channel * job.in.channel_stride) {}

  __device__ row row_at(int z, int y) const {
    const std::int64_t layer = source_index(corner_.z + z, job_.depth, job_.mode);
    const std::int64_t line = source_index(corner_.y + y, job_.height, job_.mode);
    return {job_, first_ + layer * job_.in.z_stride + line * job_.in.y_stride, corner_.x, layer < 0 || line < 0};
  }

 private:
  const problem& job_;
  tile_corner corner_;
  const T* first_;
};

/// The same for a block that reaches no edge.
template <class T>
struct inner_source {
  struct row {
    const T* first;
    std::int64_t stride;

    __device__ float operator[](int x) const { return first[x * stride]; }
  };

  const problem& job;
  const T* corner;

  __device__ row row_at(int z, int y) const {
    return {corner + z * job.in.z_stride + y * job.in.y_stride, job.in.x_stride};
  }
};

/// Calls `work(source)`. Testing each item for the border takes several times the instructions of its term, so only the
/// blocks that need the tests get them.
template <class T, class Work>
__device__ void with_source(const problem& job, const tile_corner& corner, const box& tile, const Work& work) {
  const auto inside = [](std::int64_t start, int side, const taps& along, std::int64_t extent) {
    return start >= along.before && start - along.before + side + along.count - 1 <= extent;
  };
  if (!inside(corner.z, tile.z, job.z, job.depth) || !inside(corner.y, tile.y, job.y, job.height) ||
      !inside(corner.x, tile.x, job.x, job.width)) {
    return work(bordered_source<T>(job, corner));
  }
  work(inner_source<T>{job, static_cast<const T*>(job.in.data) + corner.offset_in(job.in)});
}

/// A block's tile of the output.
class results {
 public:
  __device__ results(const problem& job, const tile_corner& corner, const box& tile)
      : sides{static_cast<int>(smaller<std::int64_t>(tile.z, job.depth - corner.z)),
              static_cast<int>(smaller<std::int64_t>(tile.y, job.height - corner.y)),
              static_cast<int>(smaller<std::int64_t>(tile.x, job.width - corner.x))},
        job_(job),
        first_(corner.offset_in(job.out)) {}

  __device__ bool holds(const box& at) const { return at.z < sides.z && at.y < sides.y && at.x < sides.x; }

  __device__ void write(const box& at, float sum) const {
    const std::int64_t offset = first_ + at.z * job_.out.z_stride + at.y * job_.out.y_stride + at.x * job_.out.x_stride;
    if (job_.out.type == dtype::f32) {
      static_cast<float*>(job_.out.data)[offset] = sum;
      return;
    }
    counter clipped = 0;
    static_cast<std::uint8_t*>(job_.out.data)[offset] = to_pixel<std::uint8_t>(sum, clipped);
    if (clipped != 0 && job_.clipped != nullptr) atomicAdd(job_.clipped, clipped);
  }

  box sides;  ///< Less than the tile's at the far edges.

 private:
  const problem& job_;
  std::int64_t first_;
};

/// An item under a weight of zero is left out, or a NaN there would spread.
__device__ inline float add_term(float sum, float weight, float item) {
  return weight != 0 ? sum + weight * item : sum;
}

/// Weights that are passed by value, as a kernel's parameter.
using constant_array = parcel<float>;

inline constant_array constants_of(const problem& job) {
  constant_array weights{};
  for (int index = 0; index < weight_count(job); ++index) weights.items[index] = weight_as<float>(job, index);
  return weights;
}

inline requirement weights_fit_a_parameter(const problem& job) {
  static_assert(constant_array::capacity == 896);
  return {weight_count(job) <= constant_array::capacity, "it takes at most 896 weights"};
}

/// Calls `function(T{})` for the type of the input.
template <class Function>
void with_u8_or_f32(const problem& job, const Function& function) {
  return job.in.type == dtype::u8 ? function(std::uint8_t{}) : function(float{});
}

/// What every rung needs, and then `own`. `tiles_of` may count on the options being in range.
inline const char* unmet(const problem& job, tiling (*tiles_of)(const problem&), requirement own) {
  const auto taken = [](dtype type) { return type == dtype::u8 || type == dtype::f32; };
  const requirement types{taken(job.in.type) && taken(job.out.type), "it takes and makes u8 and f32"};
  if (const char* reason = first_unmet({types, options_in_range(job.rung), own})) return reason;
  return tiles_of(job).blocks <= INT32_MAX ? nullptr : "it takes at most 2^31 - 1 tiles";
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
