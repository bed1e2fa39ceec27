// The arithmetic of split precision, after Ootomo and Yokota. Each line (a row of a, or a column of b) is scaled by a
// power of two to the top of f16's range. An item is then high + low / 2^11, both f16, and a product is
// high high + (high low + low high) / 2^11. Patches of c where that may fall short of f32 are computed again in full.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/detail/launch.cuh>

#include <cstdint>

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

inline constexpr float low_part_scale = 2048;

/// The sizes of a line's items. Both fields start as zero and grow by atomicMax.
struct alignas(8) line_range {
  unsigned largest;           ///< The bits of the largest size.
  unsigned negated_smallest;  ///< Minus the bits of the smallest, which makes a zero count for nothing.

  /// Times 2 to this, the largest is from 2^14 to 2^15.
  __device__ int exponent() const { return 127 + 14 - static_cast<int>(largest >> 23); }

  /// Whether the smallest, once scaled, is too small for two f16s to hold 22 bits of it.
  __device__ bool loses_bits() const { return (largest >> 23) - ((0U - negated_smallest) >> 23) > 27; }
};

struct line_ranges {
  line_range* data;
  std::int64_t batch_stride;

  __device__ line_range& at(std::int64_t batch, std::int64_t line) const { return data[batch * batch_stride + line]; }
};

/// A line that loses bits puts each term of a scaled sum off by less than 2^-20. So a sum of k terms is good to f32's
/// 2^-24 if its size is at least k times this.
inline constexpr float least_sum_per_term = 16;

/// The part of c that a warp writes at a time.
inline constexpr int patch_rows = 16;
inline constexpr int patch_columns = 32;

/// One byte for each patch: whether it is left for the full-precision kernel.
struct patch_marks {
  std::uint8_t* data;
  std::int64_t down;
  std::int64_t across;

  __device__ std::uint8_t& at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return data[(batch * down + row / patch_rows) * across + column / patch_columns];
  }
};

struct split_state {
  line_ranges a;
  line_ranges b;
  patch_marks redo;
  float least_sum;
};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
