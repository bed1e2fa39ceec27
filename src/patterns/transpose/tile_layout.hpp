// How the tuned kernels lay a tile out in shared memory. The host works it out once for a call.
//
// A tile's rows lie there as they do in the input, at a pitch that equals the input's modulo 16. So whatever the pitch,
// an aligned pack of 16 bytes in global memory is an aligned pack in shared memory too.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "patterns/transpose/problem.hpp"

namespace lanewise::patterns::transpose {

/// Divides by multiplying. It is exact for the words of a tile: up to 2^15, and a little more for small divisors.
struct small_divisor {
  int value = 1;
  unsigned multiplier = 1;
  int shift = 0;

  static small_divisor of(int divisor) {
    const int bits = 15 + bits_for(divisor);
    return {divisor, divide_up(1U << bits, divisor), bits};
  }

  LANEWISE_HOST_DEVICE int quotient(int dividend) const { return static_cast<int>(dividend * multiplier >> shift); }
};

/// Where the words of a run of the output lie in the tile: `step` bytes apart, with a jump after each item, after each
/// column and after each matrix. Only the jumps that can happen are listed.
struct word_walk {
  static constexpr int most_jumps = 3;

  int step = 0;
  int jumps = 0;
  small_divisor every[most_jumps]{};
  int bytes[most_jumps]{};

  void add_jump(int words, int jump_bytes) {
    if (words == 1) {
      step += jump_bytes;
    } else {
      every[jumps] = small_divisor::of(words);
      bytes[jumps++] = jump_bytes;
    }
  }

  /// `Jumps` is at least `jumps`.
  template <int Jumps>
  LANEWISE_HOST_DEVICE int offset_of(int word) const {
    int offset = word * step;
    if constexpr (Jumps > 0) offset += every[0].quotient(word) * bytes[0];
    if constexpr (Jumps > 1) offset += every[1].quotient(word) * bytes[1] + every[2].quotient(word) * bytes[2];
    return offset;
  }
};

/// A tile has at most 32 KB.
struct tile_shape {
  int rows;
  int columns;
  /// Each output row's part of a tile is moved back to start at a multiple of this address. It divides a column's
  /// bytes.
  int boundary = 1;
  int matrices = 1;  ///< More only if they are whole, and dense in both arrays.
};

struct tile_layout : tile_shape {
  static constexpr int pack = 16;
  static constexpr int no_padding = 30;

  int item_bytes = 0;
  int halo = 0;              ///< The rows above the tile that the boundary needs.
  bool one_run_in = false;   ///< The tile is all in one piece in the input,
  bool one_run_out = false;  ///< or in the output.
  int pitch = 0;
  int padding_shift = no_padding;  ///< A spare pack follows every 2^this bytes, to spread a column over the banks.
  small_divisor packs_in{};        ///< The most packs that a run touches.
  small_divisor packs_out{};
  word_walk walk{};

  LANEWISE_HOST_DEVICE int padded(int offset) const { return offset + (offset >> padding_shift) * pack; }

  int bytes() const { return matrices * rows * columns * item_bytes; }
  int shared_bytes() const { return round_up(padded((halo + matrices * rows) * pitch + 2 * pack), pack); }
};

/// The padding at which a warp, with a pack of the output for each lane, meets the fewest bank conflicts.
inline int best_padding_shift(tile_layout tile, int word_bytes) {
  constexpr int lanes = 32;
  constexpr int banks = 32;
  int offsets[lanes];
  for (int lane = 0; lane < lanes; ++lane) {
    const int run = tile.packs_out.quotient(lane);
    const int word = (lane - run * tile.packs_out.value) * tile_layout::pack / word_bytes;
    offsets[lane] = run * tile.item_bytes + tile.walk.offset_of<word_walk::most_jumps>(word);
  }
  int best = tile_layout::no_padding;
  int fewest = lanes + 1;
  for (const int shift : {tile_layout::no_padding, 12, 11, 10, 9, 8, 7}) {
    tile.padding_shift = shift;
    std::uint8_t uses[banks] = {};
    int worst = 0;
    for (const int offset : offsets) worst = larger<int>(worst, ++uses[tile.padded(offset) / 4 % banks]);
    if (worst < fewest) best = shift;
    fewest = smaller(fewest, worst);
  }
  return best;
}

inline tile_layout lay_out_tile(const problem& job, const tile_shape& shape) {
  constexpr int pack = tile_layout::pack;
  const int word_bytes = job.word_bytes();
  const int width = shape.columns * job.item_bytes;
  const int height = shape.rows * job.item_bytes;
  tile_layout tile{shape, job.item_bytes};
  tile.halo = divide_up(shape.boundary - alignment_of(job.out.row_bits(), shape.boundary), job.item_bytes);
  tile.one_run_in = shape.columns == job.columns && job.in.row_stride == width;
  tile.one_run_out = shape.rows == job.rows && job.out.row_stride == height;

  // Rows that are loaded in whole packs past their ends must not share a pack.
  const bool aligned_in = alignment_of(job.in.row_bits() | width) == pack;
  const int least_pitch = aligned_in || shape.columns == job.columns ? width : width + pack;
  tile.pitch = least_pitch + static_cast<int>((job.in.row_stride - least_pitch) & (pack - 1));

  const auto packs = [&](int bytes, bool aligned) {
    return small_divisor::of(divide_up(aligned ? bytes : bytes + pack - word_bytes, pack));
  };
  const bool aligned_out = shape.boundary >= pack || alignment_of(job.out.row_bits() | height) == pack;
  tile.packs_in = packs(tile.one_run_in ? tile.bytes() + tile.halo * width : width, aligned_in);
  tile.packs_out = packs(tile.one_run_out ? tile.bytes() : height, aligned_out);

  tile.walk.step = word_bytes;
  tile.walk.add_jump(job.item_bytes / word_bytes, tile.pitch - job.item_bytes);
  if (tile.one_run_out) tile.walk.add_jump(height / word_bytes, job.item_bytes - shape.rows * tile.pitch);
  if (shape.matrices > 1) tile.walk.add_jump(height * shape.columns / word_bytes, (shape.rows - 1) * width);
  tile.padding_shift = best_padding_shift(tile, word_bytes);
  return tile;
}

/// The bytes of a tile: fewer than `wanted` if that gives every multiprocessor some, or lets it hold several.
template <class Policy>
int tile_bytes_for(const device_limits& limits, const problem& job, int wanted) {
  const std::int64_t share = job.batches * job.matrix_bytes() / (4 * limits.processors);
  const int most = smaller(wanted, power_of_two_below(limits.shared_bytes_per_block / 4));
  return static_cast<int>(clamped<std::int64_t>(share, Policy::least_tile_bytes, most));
}

template <class Policy>
int threads_for_tile(const tile_layout& tile) {
  return smaller(round_up(divide_up(tile.bytes(), Policy::bytes_per_thread), 32), +Policy::most_threads);
}

}  // namespace lanewise::patterns::transpose
