// What the teaching rungs of the stencil share: how blocks cover the grid. sweep.hpp says how a 2-D grid gets its z.
#pragma once

#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/sweep.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// The sides of a box of cells, or a place in one.
struct box {
  int z, y, x;

  LANEWISE_HOST_DEVICE int volume() const { return z * y * x; }

  /// With the neighbours of its cells.
  LANEWISE_HOST_DEVICE box with_halo(int dimensions, int radius) const {
    return {z + 2 * radius, dimensions == 3 ? y + 2 * radius : y, x + 2 * radius};
  }
};

/// Each block makes one box of the output. The launch has one dimension, because the others end at 65,535 blocks.
struct tiling {
  box tile;
  std::int64_t deep, down, across;

  std::int64_t blocks() const { return deep * down * across; }

  struct corner {
    std::int64_t z, y, x;
  };

  __device__ corner corner_of_block() const {
    const unsigned strip = blockIdx.x / static_cast<unsigned>(across);
    const unsigned layer = strip / static_cast<unsigned>(down);
    return {std::int64_t{layer} * tile.z, (strip - layer * down) * tile.y, (blockIdx.x - strip * across) * tile.x};
  }

  __device__ box place_of_thread() const {
    const int thread = threadIdx.x;
    return {thread / tile.x / tile.y, thread / tile.x % tile.y, thread % tile.x};
  }
};

inline tiling tiling_of(const problem& job, box tile) {
  const bool solid = job.dimensions == 3;
  return {tile, divide_up(solid ? job.depth : job.height, tile.z), divide_up(solid ? job.height : 1, tile.y),
          divide_up(job.width, tile.x)};
}

/// For a thread to each cell: a warp wide, and otherwise as near to a cube as may be.
inline tiling thread_boxes(const problem& job) {
  const int threads = block_size_or(job.rung, 512);
  const int columns = smaller(threads, 32);
  const int rows = job.dimensions == 3 ? 1 << divide_up(bits_for(threads / columns), 2) : 1;
  return tiling_of(job, {threads / columns / rows, rows, columns});
}

/// For threads that cover one plane of a tile, and march through the others.
inline tiling marching_tiles(const problem& job) {
  const int threads = block_size_or(job.rung, 256);
  const int columns = job.dimensions == 3 ? smaller(threads, 32) : threads;
  return tiling_of(job, {tile_or(job.rung, 32), threads / columns, columns});
}

inline const char* unmet(const device_limits& limits, const problem& job, const tiling& tiles, int shared_items) {
  return first_unmet({{fits_shared_memory(limits, shared_items, size_of(job.type)),
                       "it takes a block size whose planes fit shared memory"},
                      {tiles.blocks() <= INT32_MAX, "it takes at most 2^31 - 1 tiles"}});
}

inline const char* unmet_by_options(const problem& job) {
  return first_unmet({options_in_range(job.rung), block_size_is_power_of_two(job.rung)});
}

/// Calls `function(sweep)` for each step. A launch must end before the next step starts: no block can wait for another.
template <class Function>
void for_each_step(call& run, const problem& job, const Function& function) {
  for_each_pass(run, job, job.steps, [&](const problem& pass) { with_sweep(pass, function); });
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
