// How the CPU's matrix multiply moves rectangles between the caller's arrays and its own dense panels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "patterns/cpu_vectors.hpp"
#include "patterns/matmul/problem.hpp"

namespace lanewise::patterns::matmul {

/// A rectangle in one batch of an array.
struct window {
  std::int64_t batch;
  std::int64_t row;
  std::int64_t column;
  int rows;
  int columns;
};

/// Calls `function(index)` from 0 up to `count`. Runs of a fixed length become vector code with no set-up, which would
/// cost as much as these short rows do.
template <class Function>
void for_each_in_runs(int count, Function function) {
  constexpr int run = 8;
  std::ptrdiff_t first = 0;
  for (; first + run <= count; first += run) {
#pragma omp simd
    for (int index = 0; index < run; ++index) function(first + index);
  }
  for (; first < count; ++first) function(first);
}

/// From four dense columns of four items to four dense rows.
template <class In, class Sum>
void turn_square(const In* from, std::int64_t across, Sum* to, std::int64_t pitch) {
#ifdef __x86_64__
  if constexpr (std::is_same_v<In, float>) {
    __m128 lines[4];
    for (int line = 0; line < 4; ++line) lines[line] = _mm_loadu_ps(from + line * across);
    _MM_TRANSPOSE4_PS(lines[0], lines[1], lines[2], lines[3]);
    for (int line = 0; line < 4; ++line) _mm_storeu_ps(to + line * pitch, lines[line]);
    return;
  }
#endif
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) to[row * pitch + column] = Sum(from[row + column * across]);
  }
}

/// To dense rows that are `pitch` apart.
template <class In, class Sum>
void pack(const matrices<const void>& from, const window& part, Sum* to, int pitch) {
  const In* start = static_cast<const In*>(from.data) + from.offset(part.batch, part.row, part.column);
  vectorized([=, down = from.row_stride, across = from.column_stride, rows = part.rows, columns = part.columns] {
    if (across == 1) {
      for (std::int64_t row = 0; row < rows; ++row) {
        for_each_in_runs(columns,
                         [=](std::ptrdiff_t column) { to[row * pitch + column] = Sum(start[row * down + column]); });
      }
      return;
    }
    for (std::int64_t first = 0; first < columns; first += 4) {
      const std::int64_t end = smaller<std::int64_t>(first + 4, columns);
      std::int64_t row = 0;
      for (; down == 1 && end - first == 4 && row + 4 <= rows; row += 4) {
        turn_square(start + row + first * across, across, to + row * pitch + first, pitch);
      }
      for (; row < rows; ++row) {
        for (std::int64_t column = first; column < end; ++column) {
          to[row * pitch + column] = Sum(start[row * down + column * across]);
        }
      }
    }
  });
}

/// Scales the sums, whose rows are `pitch` apart, and writes them to c.
template <class Out, class Sum>
void finish(const problem& job, const window& part, const Sum* sums, int pitch) {
  Out* start = static_cast<Out*>(job.c.data) + job.c.offset(part.batch, part.row, part.column);
  vectorized([=, down = job.c.row_stride, across = job.c.column_stride, alpha = Sum(job.alpha), beta = Sum(job.beta),
              reads = job.beta != 0, rows = part.rows, columns = part.columns] {
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto write = [=, line = sums + row * pitch, to = start + row * down](std::int64_t step, bool adds) {
        for_each_in_runs(columns, [=](std::ptrdiff_t column) {
          Out& item = to[column * step];
          item = Out(adds ? alpha * line[column] + beta * Sum(item) : alpha * line[column]);
        });
      };
      // Constants let the compiler make vector code of the usual cases.
      if (across != 1) {
        write(across, reads);
      } else if (reads) {
        write(1, true);
      } else {
        write(1, false);
      }
    }
  });
}

/// Asks for a window's memory in `rounds` parts, between other work. Its lines are too short for the hardware's own
/// prefetcher.
class line_prefetcher {
 public:
  line_prefetcher(const matrices<const void>& from, int item_bytes, const window& part, int rounds)
      : line_(reinterpret_cast<std::uintptr_t>(from.data) +
              from.offset(part.batch, part.row, part.column) * item_bytes) {
    if (part.rows == 0 || part.columns == 0 || (from.column_stride != 1 && from.row_stride != 1)) return;
    const bool by_rows = from.column_stride == 1;
    lines_left_ = by_rows ? part.rows : part.columns;
    line_bytes_ = (by_rows ? part.columns : part.rows) * item_bytes;
    pitch_bytes_ = (by_rows ? from.row_stride : from.column_stride) * item_bytes;
    lines_each_round_ = divide_up(lines_left_, rounds);
  }

  void fetch_some() {
    for (int count = 0; count < lines_each_round_ && lines_left_ > 0; ++count, --lines_left_, line_ += pitch_bytes_) {
      for (std::uintptr_t place = line_ - line_ % cache_line_bytes; place < line_ + line_bytes_;
           place += cache_line_bytes) {
        __builtin_prefetch(reinterpret_cast<const void*>(place), 0, 2);  // NOLINT(performance-no-int-to-ptr)
      }
    }
  }

 private:
  std::uintptr_t line_;
  std::int64_t pitch_bytes_ = 0;
  int line_bytes_ = 0;
  int lines_left_ = 0;
  int lines_each_round_ = 0;
};

}  // namespace lanewise::patterns::matmul
