// What the teaching rungs of both transposes share.
#pragma once

#include "patterns/teaching.cuh"
#include "patterns/transpose/problem.hpp"
#include "patterns/transpose/words.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

inline constexpr int usual_threads = 256;
inline constexpr int usual_tile = 32;
inline constexpr int usual_tile_threads = 128;  // Each then has eight items to repay finding its tile.

/// One matrix of a batch, indexed by row and column.
template <class T>
class matrix {
 public:
  template <class Byte>
  __device__ matrix(const matrices<Byte>& all, std::int64_t index)
      : first_(reinterpret_cast<T*>(all.at(index, 0, 0))),
        row_stride_(all.row_stride / std::int64_t{sizeof(T)}),
        column_stride_(all.column_stride / std::int64_t{sizeof(T)}) {}

  __device__ T& operator()(std::int64_t row, std::int64_t column) const {
    return first_[row * row_stride_ + column * column_stride_];
  }

 private:
  T* first_;
  std::int64_t row_stride_;
  std::int64_t column_stride_;
};

/// Where a block's square tile starts. The grid has one dimension, because the others end at 65,535 blocks.
struct tile_corner {
  std::int64_t batch;
  std::int64_t row;
  std::int64_t column;
};

__device__ inline tile_corner corner_of_block(const problem& job, int side) {
  const auto across = static_cast<unsigned>(divide_up(job.columns, side));
  const auto down = static_cast<unsigned>(divide_up(job.rows, side));
  return {blockIdx.x / across / down, std::int64_t{blockIdx.x / across % down} * side,
          std::int64_t{blockIdx.x % across} * side};
}

/// A block as rows of threads, laid over a tile again and again until it is covered.
struct thread_rows {
  int width;
  int height;
  int x;
  int y;

  /// Threads past the last whole row start below the tile, and so do nothing.
  __device__ explicit thread_rows(int side)
      : width(smaller<int>(side, blockDim.x)),
        height(blockDim.x / width),
        x(threadIdx.x % width),
        y(static_cast<int>(threadIdx.x) < width * height ? threadIdx.x / width : side) {}
};

inline std::int64_t tile_count(const problem& job, int side) {
  return job.batches * divide_up(job.rows, side) * divide_up(job.columns, side);
}

inline requirement item_is_one_word(const problem& job) {
  return {job.word_bytes() == job.item_bytes, "it takes items of 1, 2, 4, 8 or 16 bytes, aligned to their size"};
}

/// For a rung whose block keeps that many tiles, each with `padding` more items in a row.
inline const char* unmet_by_tiles(const device_limits& limits, const problem& job, int tiles, int padding) {
  if (const char* reason = first_unmet({item_is_one_word(job), options_in_range(job.rung)})) return reason;
  const std::int64_t side = tile_or(job.rung, usual_tile);
  return first_unmet({{fits_shared_memory(limits, tiles * side * (side + padding), job.item_bytes),
                       "it takes a tile that fits shared memory"},
                      {tile_count(job, static_cast<int>(side)) <= INT32_MAX, "it takes at most 2^31 - 1 tiles"}});
}

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
