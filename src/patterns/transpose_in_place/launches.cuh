// The shipped transpose in place. A square matrix swaps mirror tiles, which move as in transpose/tile.cuh. Any other
// goes through the steps of bands.hpp.
#pragma once

#include "patterns/transpose/tile.cuh"
#include "patterns/transpose_in_place/bands.hpp"
#include "patterns/transpose_in_place/runs.cuh"
#include "patterns/transpose_in_place/triangle.hpp"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {

struct in_place_policy : band_policy {
  static constexpr int tile_bytes = 16384;
  static constexpr int least_tile_bytes = 4096;
  static constexpr int bytes_per_thread = 128;
  static constexpr int most_threads = 512;
  // Unaligned rows share sectors with the tiles on both sides. So tiles are larger, and neighbours run together.
  static constexpr int unaligned_tile_bytes = 65536;
  static constexpr int unaligned_strip = 16;
  static constexpr int least_matrix_bytes = 1024;  ///< Smaller squares with gaps between them get no tile.
  static constexpr int threads_without_tile = 128;
  static constexpr int chain_depth = 4;
};

struct tile_triangle {
  unsigned side;
  unsigned strip;
  unsigned pairs;
};

template <class Word, int Jumps>
__global__ void swap_tiles(problem job, transpose::tile_layout layout, int tile_bytes, tile_triangle tiles) {
  const unsigned matrix = blockIdx.x / tiles.pairs;
  const place pair = triangle_place_in_strips(blockIdx.x % tiles.pairs, tiles.side, tiles.strip);
  const std::int64_t row = pair.row * layout.rows;
  const std::int64_t column = pair.column * layout.rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - row, layout.rows));
  const auto columns = static_cast<int>(smaller<std::int64_t>(job.rows - column, layout.rows));
  std::byte* const below = job.items.at(matrix, row, column);
  std::byte* const above = job.items.at(matrix, column, row);
  const std::int64_t stride = job.items.row_stride;

  transpose::shared_tile<Word, Jumps> lower(layout, dynamic_shared<std::byte>());
  transpose::shared_tile<Word, Jumps> upper(layout, dynamic_shared<std::byte>() + tile_bytes);
  lower.load(below, stride, rows, columns, false);
  if (row != column) upper.load(above, stride, columns, rows, false);
  transpose::wait_for_tiles();
  lower.store(above, stride, 0, rows, columns);
  if (row != column) upper.store(below, stride, 0, columns, rows);
}

/// For any strides: a thread for each pair of items.
template <class Word>
__global__ void swap_items(problem job, std::int64_t pairs) {
  const std::int64_t matrix = thread_in_grid() / pairs;
  if (matrix >= job.batches) return;
  const place pair = triangle_place(thread_in_grid() - matrix * pairs);
  auto* const below = reinterpret_cast<Word*>(job.items.at(matrix, pair.row + 1, pair.column));
  auto* const above = reinterpret_cast<Word*>(job.items.at(matrix, pair.column, pair.row + 1));
#pragma unroll 1
  for (unsigned part = 0; part < job.item_bytes / sizeof(Word); ++part) {
    const Word held = below[part];
    below[part] = above[part];
    above[part] = held;
  }
}

template <class Policy>
launch_shape for_threads(std::int64_t count) {
  return {divide_up(count, Policy::threads_without_tile), Policy::threads_without_tile};
}

template <class Policy>
void transpose_squares(call& run, const problem& job) {
  static_assert(Policy::tile_bytes <= Policy::most_aliased_bytes);
  if (run.sizing()) return;
  const transpose::problem moves = job.onto_itself();
  if (moves.has_dense_rows() && job.items.row_stride == job.rows * job.item_bytes &&
      job.matrix_bytes() <= Policy::most_aliased_bytes) {
    return transpose::tuned.run(run, moves);
  }
  transpose::with_word(moves.word_bytes(), [&]<class Word>(Word) {
    if (!moves.has_dense_rows() || job.matrix_bytes() < Policy::least_matrix_bytes) {
      const std::int64_t pairs = triangle_size(job.rows - 1);
      return launch(run, swap_items<Word>, for_threads<Policy>(job.batches * pairs), job, pairs);
    }
    const bool aligned = job.items.row_bits() % 32 == 0;
    const bool large = !aligned &&
                       job.matrix_bytes() >= std::int64_t{8} * run.limits().processors * Policy::unaligned_tile_bytes &&
                       run.limits().shared_bytes_per_block >= 3 * Policy::unaligned_tile_bytes;
    const int bytes = large ? Policy::unaligned_tile_bytes
                            : transpose::tile_bytes_for<Policy>(run.limits(), moves, Policy::tile_bytes);
    const auto side = static_cast<int>(smaller<std::int64_t>(transpose::square_side(bytes, job.item_bytes), job.rows));
    // Its only jump is after each item: a matrix that would be one tile and one run has gone the other way.
    const transpose::tile_layout layout = transpose::lay_out_tile(moves, {side, side});
    const std::int64_t across = divide_up(job.rows, side);
    const std::int64_t pairs = triangle_size(across);
    const tile_triangle tiles{static_cast<unsigned>(across), aligned ? 1U : Policy::unaligned_strip,
                              static_cast<unsigned>(pairs)};
    const auto kernel = layout.walk.jumps == 0 ? swap_tiles<Word, 0> : swap_tiles<Word, 1>;
    launch(run, kernel, {job.batches * pairs, transpose::threads_for_tile<Policy>(layout), 2 * layout.shared_bytes()},
           job, layout, layout.shared_bytes(), tiles);
  });
}

/// The steps that bands.hpp asks for.
template <class Policy>
struct device_steps {
  call& run;

  void transpose(const transpose::problem& job) const { transpose::tuned.run(run, job); }
  void copy(const std::byte* from, std::byte* to, std::int64_t bytes) const { run.copy(from, to, bytes); }

  void move(const run_copy& runs) const {
    transpose::with_word(word_bytes(runs.window, runs.rows, runs.run_bytes | runs.row_stride), [&]<class Word>(Word) {
      launch(run, copy_runs<Word>, for_threads<Policy>(32 * runs.count), runs);
    });
  }

  void permute(const run_permutation& runs) const {
    const int bytes = word_bytes(runs.data, runs.saved, runs.run_bytes);
    transpose::with_word(bytes, [&]<class Word>(Word) {
      const std::int64_t searchers = round_up(runs.count(), 32);
      launch(run, save_cuts<Word>, for_threads<Policy>(32 * runs.groups()), runs);
      launch(run, follow_cycles<Word, Policy::chain_depth>,
             for_threads<Policy>(searchers + runs.groups() * (runs.run_bytes / bytes)), runs, searchers);
    });
  }

 private:
  static int word_bytes(const std::byte* first, const std::byte* second, std::int64_t strides) {
    return transpose::alignment_of(reinterpret_cast<std::uintptr_t>(first) | reinterpret_cast<std::uintptr_t>(second) |
                                   strides);
  }
};

template <class Policy>
void solve_tuned(call& run, const problem& job) {
  if (job.square()) return transpose_squares<Policy>(run, job);
  transpose_rectangles<Policy>(run, device_steps<Policy>{run}, job);
}

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
