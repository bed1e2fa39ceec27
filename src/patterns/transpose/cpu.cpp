// The CPU's transpose. A tile is read along its rows and written along its columns, so both sides of memory see whole
// cache lines, and only a buffer in L1 sees the strides. Items of 1, 2, 4 and 8 bytes turn in vector registers.
#include "patterns/transpose/cpu.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::transpose {
namespace {

constexpr int vector_bytes = 16;

/// Transposes a square with a vector in each row. Interleaving the upper half of the rows with the lower half rotates
/// the bits of an item's index by one, so doing it log2(side) times swaps its row and its column.
template <class Word, std::size_t... Lane>
void transpose_square(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                      std::index_sequence<Lane...> /*lanes*/) {
  using vector [[gnu::vector_size(vector_bytes)]] = Word;
  constexpr int side = sizeof...(Lane);
  vector rows[side];
  (std::memcpy(&rows[Lane], from + std::int64_t{Lane} * from_stride, vector_bytes), ...);
#pragma GCC unroll 4
  for (int round = 1; round < side; round *= 2) {
    const vector before[] = {rows[Lane]...};
#pragma GCC unroll 8
    for (int row = 0; row < side / 2; ++row) {
      const vector upper = before[row];
      const vector lower = before[row + side / 2];
      rows[2 * row] = __builtin_shufflevector(upper, lower, (Lane / 2 + Lane % 2 * side)...);
      rows[2 * row + 1] = __builtin_shufflevector(upper, lower, (side / 2 + Lane / 2 + Lane % 2 * side)...);
    }
  }
  (std::memcpy(to + std::int64_t{Lane} * to_stride, &rows[Lane], vector_bytes), ...);
}

struct steps {
  std::int64_t from;
  std::int64_t to;
};

/// Copies a rectangle item by item, with the longer side in the inner loop.
template <int Bytes>
void copy_items(const std::byte* from, std::byte* to, int lines, steps between_lines, int length, steps along) {
  if (length < lines) {
    std::swap(lines, length);
    std::swap(between_lines, along);
  }
  for (int line = 0; line < lines; ++line, from += between_lines.from, to += between_lines.to) {
#pragma GCC unroll 4
    for (int item = 0; item < length; ++item) std::memcpy(to + item * along.to, from + item * along.from, Bytes);
  }
}

constexpr auto item_copiers = []<int... Less>(std::integer_sequence<int, Less...>) {
  return std::array{copy_items<Less + 1>...};
}(std::make_integer_sequence<int, most_item_bytes>());

void write_run(const std::byte* from, std::byte* to, int bytes, bool streaming) {
  int done = 0;
  if (streaming) {
    done = smaller(bytes, -items_past_boundary(to, cache_line_bytes) & (cache_line_bytes - 1));
    if (done > 0) std::memcpy(to, from, done);
    for (; done + cache_line_bytes <= bytes; done += cache_line_bytes) stream_line(to + done, from + done);
  }
  if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  const int tile_items = cpu_tile::capacity / job.item_bytes;
  const int side = square_side(cpu_tile::capacity, job.item_bytes);
  const auto to_fill = [&](std::int64_t other_side, std::int64_t extent) {
    return extent <= tile_items / other_side ? extent : power_of_two_below(tile_items / other_side);
  };
  const std::int64_t tile_rows = to_fill(smaller<std::int64_t>(job.columns, side), job.rows);
  const std::int64_t tile_columns = to_fill(tile_rows, job.columns);
  const std::int64_t across = divide_up(job.columns, tile_columns);
  const std::int64_t tiles = divide_up(job.rows, tile_rows) * across;

  const std::int64_t bytes = job.batches * job.matrix_bytes();
  const bool streaming = !job.aliased() && job.matrix_bytes() >= 1024 && worth_streaming(run, bytes);
  const std::int64_t tiles_per_task = 8 * (tile_items / (tile_rows * tile_columns));
  const auto move_tiles = [&](std::int64_t first, std::int64_t count, int) {
    for (std::int64_t index = first; index < first + count; ++index) {
      const std::int64_t matrix = index / tiles;
      const std::int64_t row = index % tiles / across * tile_rows;
      const std::int64_t column = index % tiles % across * tile_columns;
      const cpu_tile tile(job.in, job.item_bytes, job.in.at(matrix, row, column),
                          static_cast<int>(smaller(tile_rows, job.rows - row)),
                          static_cast<int>(smaller(tile_columns, job.columns - column)));
      tile.store(job.out, job.out.at(matrix, column, row), streaming);
    }
    if (streaming) finish_streaming();
  };
  for_each_piece(threads_for(run, bytes / 4), job.batches * tiles, tiles_per_task, move_tiles);
}

}  // namespace

cpu_tile::cpu_tile(const matrices<const std::byte>& in, int item_bytes, const std::byte* corner, int rows, int columns)
    : item_bytes_(item_bytes), rows_(columns), columns_(rows) {
  const steps down{in.row_stride, item_bytes};
  const steps right{in.column_stride, std::int64_t{rows} * item_bytes};
  int turned_rows = 0;
  int turned_columns = 0;
  if (in.column_stride == item_bytes && item_bytes < vector_bytes && vector_bytes % item_bytes == 0) {
    with_width(item_bytes, [&]<class Word>(Word) {
      constexpr int side = vector_bytes / sizeof(Word);
      turned_rows = rows / side * side;
      turned_columns = columns / side * side;
      for (int row = 0; row < turned_rows; row += side) {
        for (int column = 0; column < turned_columns; column += side) {
          transpose_square<Word>(corner + row * down.from + column * right.from, down.from,
                                 items_ + row * down.to + column * right.to, right.to,
                                 std::make_index_sequence<side>());
        }
      }
    });
  }
  const auto copy = item_copiers[item_bytes - 1];
  if (turned_columns < columns) {
    copy(corner + turned_columns * right.from, items_ + turned_columns * right.to, turned_rows, down,
         columns - turned_columns, right);
  }
  if (turned_rows < rows) {
    copy(corner + turned_rows * down.from, items_ + turned_rows * down.to, rows - turned_rows, down, columns, right);
  }
}

void cpu_tile::store(const matrices<std::byte>& out, std::byte* corner, bool streaming) const {
  const int row_bytes = columns_ * item_bytes_;
  if (out.column_stride != item_bytes_) {
    item_copiers[item_bytes_ - 1](items_, corner, rows_, {row_bytes, out.row_stride}, columns_,
                                  {item_bytes_, out.column_stride});
  } else if (out.row_stride == row_bytes) {
    write_run(items_, corner, rows_ * row_bytes, streaming);
  } else {
    for (std::int64_t row = 0; row < rows_; ++row) {
      write_run(items_ + row * row_bytes, corner + row * out.row_stride, row_bytes, streaming);
    }
  }
}

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads turn tiles in the L1 cache, with vector shuffles.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::transpose
