// The shipped transpose. A block takes one tile, whose shape follows the matrix: square if there is room, and else as
// long as a skinny matrix needs to fill it.
//
// Where the output's rows are not aligned, a tile's edge would cut through sectors, and two blocks would each write
// part of one. So each row's stretch is moved back to the last boundary, and the block loads a few more rows for that.
#pragma once

#include "patterns/transpose/tile.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

struct transpose_policy {
  static constexpr int tile_bytes = 16384;
  static constexpr int most_threads = 256;
  static constexpr int least_tile_bytes = 4096;
  static constexpr int bytes_per_thread = 64;
  static constexpr int boundary = 32;
  static constexpr int least_matrix_bytes = 512;  ///< Smaller matrices with gaps between them get no tile,
  static constexpr int least_run_bytes = 32;      ///< and nor do shorter rows with gaps.
  static constexpr int threads_without_tile = 128;
};

/// Blocks go down a column of tiles, so that neighbours in time write neighbours in memory. Scattered reads cost less
/// than scattered writes.
template <class Word, int Jumps>
__global__ void transpose_tiles(problem job, tile_layout layout, unsigned tiles_down, unsigned tiles_across) {
  const unsigned strip = blockIdx.x / tiles_down;
  const unsigned group = strip < tiles_across ? 0 : strip / tiles_across;
  const std::int64_t matrix = std::int64_t{group} * layout.matrices;
  const std::int64_t row = std::int64_t{blockIdx.x - strip * tiles_down} * layout.rows;
  const std::int64_t column = std::int64_t{strip - group * tiles_across} * layout.columns;

  const int halo = row > 0 ? layout.halo : 0;
  const auto stacked = static_cast<int>(smaller<std::int64_t>(job.batches - matrix, layout.matrices));
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - row, layout.rows));
  const auto columns = static_cast<int>(smaller<std::int64_t>(job.columns - column, layout.columns));
  const bool inside = smaller(column, job.columns - column - columns) * job.item_bytes >= pack_bytes;

  shared_tile<Word, Jumps> tile(layout, dynamic_shared<std::byte>());
  tile.load(job.in.at(matrix, row - halo, column), job.in.row_stride, halo + stacked * rows, columns, inside);
  std::byte* const corner = job.out.at(matrix, column, row);
  wait_for_tiles();
  tile.store(corner, job.out.row_stride, halo, rows, stacked * columns);
}

inline constexpr int words_per_thread = 4;

/// For any strides: threads take the words of the output in order.
template <class Word>
__global__ void transpose_words(problem job, std::int64_t count) {
  const unsigned item_words = job.item_bytes / sizeof(Word);
  const std::int64_t first = std::int64_t{blockIdx.x} * blockDim.x * words_per_thread + threadIdx.x;
  Word words[words_per_thread] = {};
  std::byte* places[words_per_thread] = {};
#pragma unroll
  for (int step = 0; step < words_per_thread; ++step) {
    const std::int64_t index = first + step * blockDim.x;
    if (index >= count) continue;
    const std::int64_t item = item_words == 1 ? index : index / item_words;
    const std::int64_t line = item / job.rows;
    const std::int64_t matrix = line / job.columns;
    const std::int64_t row = item - line * job.rows;
    const std::int64_t column = line - matrix * job.columns;
    const std::int64_t part = (index - item * item_words) * sizeof(Word);
    words[step] = word_at<Word>(job.in.at(matrix, row, column) + part);
    places[step] = job.out.at(matrix, column, row) + part;
  }
#pragma unroll
  for (int step = 0; step < words_per_thread; ++step) {
    if (places[step] != nullptr) word_at<Word>(places[step]) = words[step];
  }
}

template <class Policy>
bool suits_tiles(const problem& job) {
  const auto long_enough = [&](std::int64_t items, std::int64_t stride) {
    return items * job.item_bytes >= Policy::least_run_bytes || stride == items * job.item_bytes;
  };
  return job.has_dense_rows() && (job.matrix_bytes() >= Policy::least_matrix_bytes || job.is_dense()) &&
         long_enough(job.columns, job.in.row_stride) && long_enough(job.rows, job.out.row_stride);
}

template <class Policy>
tile_shape choose_tile(const device_limits& limits, const problem& job) {
  // A tile's edges cost more where rows are unaligned or words are narrow, so there it is twice as large.
  const bool awkward = (job.in.row_bits() | job.out.row_bits()) % Policy::boundary != 0 || job.word_bytes() < 4;
  const bool skinny = smaller(job.rows, job.columns) < 2 * square_side(Policy::tile_bytes, job.item_bytes);
  const int bytes = tile_bytes_for<Policy>(limits, job, Policy::tile_bytes * (awkward && !skinny ? 2 : 1));
  if (job.aliased() || job.matrix_bytes() <= bytes) {
    const std::int64_t stacked = job.is_dense() ? clamped<std::int64_t>(bytes / job.matrix_bytes(), 1, job.batches) : 1;
    return {static_cast<int>(job.rows), static_cast<int>(job.columns), 1, static_cast<int>(stacked)};
  }
  // Tiles start at multiples of `unit` items, which keeps an aligned matrix's tiles aligned.
  const int unit = Policy::boundary / alignment_of(job.item_bytes, Policy::boundary);
  const auto to_fill = [&](std::int64_t other_side, std::int64_t extent) {
    const std::int64_t side = bytes / job.item_bytes / other_side;
    const std::int64_t whole = side >= 8 * unit ? side / (4 * unit) * (4 * unit) : side / unit * unit;
    return static_cast<int>(smaller(larger<std::int64_t>(whole, unit), extent));
  };
  const int side = larger(square_side(bytes, job.item_bytes), unit);
  tile_shape shape{};
  if (job.columns < 2 * side && job.columns <= job.rows) {
    shape.columns = static_cast<int>(job.columns);
    shape.rows = to_fill(shape.columns, job.rows);
  } else {
    shape.rows = job.rows < 2 * side ? static_cast<int>(job.rows) : side;
    shape.columns = to_fill(shape.rows, job.columns);
  }
  if (shape.rows < job.rows) shape.boundary = Policy::boundary;
  return shape;
}

template <class Policy>
void launch_tiles(const call& run, const problem& job, const tile_layout& layout) {
  const std::int64_t down = divide_up(job.rows + layout.halo, layout.rows);
  const std::int64_t across = divide_up(job.columns, layout.columns);
  const launch_shape shape{divide_up(job.batches, layout.matrices) * down * across, threads_for_tile<Policy>(layout),
                           layout.shared_bytes()};
  with_word(job.word_bytes(), [&]<class Word>(Word) {
    const auto kernel = layout.walk.jumps == 0   ? transpose_tiles<Word, 0>
                        : layout.walk.jumps == 1 ? transpose_tiles<Word, 1>
                                                 : transpose_tiles<Word, word_walk::most_jumps>;
    launch(run, kernel, shape, job, layout, static_cast<unsigned>(down), static_cast<unsigned>(across));
  });
}

template <class Policy>
void solve_tuned(call& run, const problem& job) {
  if (run.sizing()) return;
  if (job.aliased() || suits_tiles<Policy>(job)) {
    return launch_tiles<Policy>(run, job, lay_out_tile(job, choose_tile<Policy>(run.limits(), job)));
  }
  with_word(job.word_bytes(), [&]<class Word>(Word) {
    const std::int64_t count = job.batches * job.matrix_bytes() / job.word_bytes();
    constexpr int threads = Policy::threads_without_tile;
    launch(run, transpose_words<Word>, {divide_up(count, threads * words_per_thread), threads}, job, count);
  });
}

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
