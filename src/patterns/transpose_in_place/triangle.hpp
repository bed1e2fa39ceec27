// Numbers the places of a lower triangle, so that a grid needs no thread or block for the other half of a square.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cmath>
#include <cstdint>

namespace lanewise::patterns::transpose_in_place {

struct place {
  std::int64_t row;
  std::int64_t column;
};

/// The places on and below the diagonal of a square.
LANEWISE_HOST_DEVICE constexpr std::int64_t triangle_size(std::int64_t side) { return side * (side + 1) / 2; }

/// Counts (0, 0), (1, 0), (1, 1), (2, 0) and so on. It is exact for every index under 2^60.
LANEWISE_HOST_DEVICE inline place triangle_place(std::int64_t index) {
  // Row r starts at r (r + 1) / 2, and this is that equation's root. Rounding can put it in the next row or the last:
  // in f32 after a few thousand rows, and in f64 after some 10^8. So whole numbers have the last word.
  auto row = static_cast<std::int64_t>((sqrt(8 * static_cast<double>(index) + 1) - 1) / 2);
  if (triangle_size(row) > index) --row;
  if (triangle_size(row + 1) <= index) ++row;
  return {row, index - triangle_size(row)};
}

/// The same places of a square with `side` rows, but in strips of `height` rows, each column by column up to the
/// diagonal. Places with near indices are then neighbours both ways. `height` is a power of two.
LANEWISE_HOST_DEVICE inline place triangle_place_in_strips(unsigned index, unsigned side, unsigned height) {
  const place plain = triangle_place(index);
  if (height == 1) return plain;
  const unsigned top = static_cast<unsigned>(plain.row) & ~(height - 1);
  const unsigned rows = detail::smaller(height, side - top);
  const auto in_strip = static_cast<unsigned>(index - triangle_size(top));
  if (in_strip < top * rows) return {top + in_strip % rows, in_strip / rows};
  const place in_corner = triangle_place(in_strip - top * rows);
  return {top + in_corner.row, top + in_corner.column};
}

}  // namespace lanewise::patterns::transpose_in_place
