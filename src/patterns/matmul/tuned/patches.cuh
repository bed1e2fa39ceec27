// Sums leave the tensor cores two to a row in each lane. A warp passes them through shared memory, a patch at a time,
// so that it writes whole rows of c.
#pragma once

#include <lanewise/detail/warp.cuh>

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "patterns/matmul/tuned/output.cuh"
#include "patterns/matmul/tuned/split.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

/// Rows of 128 bytes, whose packs are swizzled as the copy engine does it.
struct alignas(pack_bytes) patch {
  unsigned char bytes[patch_rows][128];

  template <class T>
  __device__ T* at(int row, int column) {
    return reinterpret_cast<T*>(&bytes[row][column * sizeof(T) ^ row % 8 * pack_bytes]);
  }

  /// From as many 16 × 8 fragments as fill it. `finish` makes a T of a sum.
  template <class T, class Finish>
  __device__ void fill(const float (*fragments)[4], Finish finish) {
#pragma unroll
    for (int pair = 0; pair < 32 / static_cast<int>(sizeof(T)); ++pair) {
      const float* sums = fragments[pair / 2] + pair % 2 * 2;
      pack<T, 2>::of({finish(sums[0]), finish(sums[1])})
          .store(at<T>(lane_index() / 4 + pair % 2 * 8, pair / 2 * 8 + lane_index() % 4 * 2));
    }
  }
};

/// Undoes the scaling of a lane's column of split sums. If any sum may fall short of f32, or is NaN, as is any that an
/// infinity went into, it marks the patch and returns false.
__device__ inline bool unscale(float (&sums)[patch_rows], const split_state& split, const output& out,
                               std::int64_t batch, std::int64_t row, std::int64_t column) {
  // Past an edge, the last line stands in: sums there are zero, and are left out below.
  const line_range of_row = split.a.at(batch, smaller(row + lane_index() % patch_rows, out.m - 1));
  const line_range of_column = split.b.at(batch, smaller(column + lane_index(), out.n - 1));
  const unsigned lossy_rows = __ballot_sync(~0U, of_row.loses_bits());
  const unsigned lossy = of_column.loses_bits() ? ~0U : lossy_rows;
  const int rows = column + lane_index() < out.n ? static_cast<int>(smaller<std::int64_t>(out.m - row, patch_rows)) : 0;
  bool trusted = true;
#pragma unroll
  for (int down = 0; down < patch_rows; ++down) {
    trusted &= down >= rows || fabsf(sums[down]) >= ((lossy >> down & 1) != 0 ? split.least_sum : 0.0F);
    sums[down] = ldexpf(sums[down], -__shfl_sync(~0U, of_row.exponent(), down) - of_column.exponent());
  }
  trusted = __all_sync(~0U, trusted);
  if (lane_index() == 0) split.redo.at(batch, row, column) = trusted ? 0 : 1;
  return trusted;
}

template <class Out>
__device__ void put_column(const float (&sums)[patch_rows], const output& out, std::int64_t batch, std::int64_t row,
                           std::int64_t column) {
  if (column >= out.n) return;
  const int rows = static_cast<int>(smaller<std::int64_t>(out.m - row, patch_rows));
  Out* const top = out.at<Out>(batch, row, column);
  Out old[patch_rows] = {};
  if (out.beta != 0) {
#pragma unroll
    for (int down = 0; down < patch_rows; ++down) {
      if (down < rows) old[down] = top[down * out.c.row_stride];
    }
  }
#pragma unroll
  for (int down = 0; down < patch_rows; ++down) {
    const Out item = out.result(sums[down], old[down]);
    if (down < rows) top[down * out.c.row_stride] = item;
  }
}

/// A warp writes 16 rows of sums, in fragments of 8 columns. c is of type `Item`, or f32.
template <class Item, bool Split, int Fragments>
__device__ void put_fragments(const float (&fragments)[Fragments][4], patch& through, const output& out,
                              const split_state& split, std::int64_t batch, std::int64_t row, std::int64_t column) {
  constexpr int per_patch = patch_columns / 8;
#pragma unroll 1
  for (int first = 0; first < Fragments && row < out.m && column < out.n; first += per_patch, column += patch_columns) {
    // Registers need constant indices, and only this much of the loop is worth repeating in the code.
#pragma unroll
    for (int known = 0; known < Fragments; known += per_patch) {
      if (known == first) through.fill<float>(fragments + known, [](float sum) { return sum; });
    }
    __syncwarp();  // The patch is whole.
    float sums[patch_rows];
#pragma unroll
    for (int down = 0; down < patch_rows; ++down) sums[down] = *through.at<float>(down, lane_index());
    __syncwarp();  // And has been read.
    if (Split && !unscale(sums, split, out, batch, row, column)) continue;
    if (Split || std::is_same_v<Item, float> || out.type == dtype::f32) {
      put_column<float>(sums, out, batch, row, column + lane_index());
    } else {
      put_column<Item>(sums, out, batch, row, column + lane_index());
    }
  }
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
