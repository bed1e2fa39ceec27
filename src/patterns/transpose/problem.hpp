// A batch of transposes, as the variants get it. Items are only moved, so their type is gone and their size remains.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::transpose {

inline constexpr int most_item_bytes = 16;

/// One matrix for each batch. Strides count bytes, and may be negative.
template <class Byte>
struct matrices {
  Byte* data;
  std::int64_t row_stride;
  std::int64_t column_stride;
  index_map batch{.strides = {0}};

  /// Dense matrices, one after another.
  static matrices dense(Byte* data, std::int64_t rows, std::int64_t columns, int item_bytes) {
    return {data, columns * item_bytes, item_bytes, {.strides = {rows * columns * item_bytes}}};
  }

  LANEWISE_HOST_DEVICE Byte* at(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return data + batch(matrix) + row * row_stride + column * column_stride;
  }

  matrices transposed() const { return {data, column_stride, row_stride, batch}; }
  matrices<const std::byte> read_only() const { return {data, row_stride, column_stride, batch}; }

  /// A power of two divides this only if it divides the address of every row.
  std::uint64_t row_bits() const {
    std::uint64_t bits = reinterpret_cast<std::uintptr_t>(data) | row_stride;
    for (int axis = 0; axis < batch.rank; ++axis) bits |= batch.strides[axis];
    return bits;
  }
};

/// The greatest power of two, up to `most`, that divides `bits`.
constexpr int alignment_of(std::uint64_t bits, int most = most_item_bytes) {
  bits |= static_cast<std::uint64_t>(most);
  return static_cast<int>(bits & -bits);
}

/// The side of the largest square of at most `bytes` whose side is a power of two.
constexpr int square_side(int bytes, int item_bytes) {
  int side = 1;
  while (4 * side * side * item_bytes <= bytes) side *= 2;
  return side;
}

/// `tuned` also takes an `out` at the address of `in`, if each matrix is dense and has at most this many bytes.
inline constexpr int most_aliased_bytes = 16384;

/// Every extent is at least 1. The stride along an extent of 1 is that of a dense matrix.
struct problem {
  int item_bytes;
  std::int64_t batches;
  std::int64_t rows;
  std::int64_t columns;
  matrices<const std::byte> in;  ///< rows × columns
  matrices<std::byte> out;       ///< columns × rows
  rung_options rung{};

  static problem dense(const std::byte* from, std::byte* to, int item_bytes, std::int64_t batches, std::int64_t rows,
                       std::int64_t columns) {
    return {item_bytes,
            batches,
            rows,
            columns,
            matrices<const std::byte>::dense(from, rows, columns, item_bytes),
            matrices<std::byte>::dense(to, columns, rows, item_bytes)};
  }

  std::int64_t matrix_bytes() const { return rows * columns * item_bytes; }
  bool has_dense_rows() const { return in.column_stride == item_bytes && out.column_stride == item_bytes; }
  bool is_dense() const {
    const auto follow_on = [&](const index_map& batch) {
      return batches == 1 || (batch.rank == 1 && batch.strides[0] == matrix_bytes());
    };
    return has_dense_rows() && in.row_stride == columns * item_bytes && out.row_stride == rows * item_bytes &&
           follow_on(in.batch) && follow_on(out.batch);
  }
  bool aliased() const { return in.data == out.data; }

  /// An item is a whole number of aligned words of this size.
  int word_bytes() const {
    return alignment_of(item_bytes | in.row_bits() | in.column_stride | out.row_bits() | out.column_stride);
  }
};

}  // namespace lanewise::patterns::transpose
