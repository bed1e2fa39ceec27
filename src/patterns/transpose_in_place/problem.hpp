// A batch of matrices that are each to be transposed in their own memory.
#pragma once

#include "patterns/transpose/problem.hpp"

namespace lanewise::patterns::transpose_in_place {

/// `rows` and `columns` are at least 2. Square matrices may have any strides, and others are dense.
struct problem {
  int item_bytes;
  std::int64_t batches;
  std::int64_t rows;
  std::int64_t columns;
  transpose::matrices<std::byte> items;
  rung_options rung{};

  bool square() const { return rows == columns; }
  std::int64_t matrix_bytes() const { return rows * columns * item_bytes; }

  /// A square problem, as a transpose whose output is its input.
  transpose::problem onto_itself() const {
    return {item_bytes, batches, rows, columns, items.read_only(), items, rung};
  }
};

}  // namespace lanewise::patterns::transpose_in_place
