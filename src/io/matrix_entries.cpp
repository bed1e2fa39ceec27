#include "io/matrix_entries.hpp"

#include <lanewise/error.hpp>

#include <algorithm>

#include "io/words.hpp"
#include "runtime/types.hpp"

namespace lanewise::io {

std::complex<double> value_at(const array& items, std::int64_t place) {
  if (items.type() == dtype::c64) return items.items<std::complex<float>>()[place];
  if (items.type() == dtype::c128) return items.items<std::complex<double>>()[place];
  return detail::with_any_type(items.type(), [&]<class T>(T) { return static_cast<double>(items.items<T>()[place]); });
}

void set_value(array& items, std::int64_t place, std::complex<double> value) {
  switch (items.type()) {
    case dtype::f32: items.items<float>()[place] = static_cast<float>(value.real()); break;
    case dtype::f64: items.items<double>()[place] = value.real(); break;
    case dtype::c64: items.items<std::complex<float>>()[place] = std::complex<float>(value); break;
    default: items.items<std::complex<double>>()[place] = value;
  }
}

array dense_array(const matrix_entries& entries, const shape& extents) {
  if (static_cast<double>(entries.rows) * static_cast<double>(entries.columns) > 0x1p56) {
    throw memory_error(
        fmt::format("dense_array: {} x {} is past the limit of 2^56 items", entries.rows, entries.columns));
  }
  array dense(context::cpu(), entries.values.type(), extents);
  std::ranges::fill(dense.bytes(), std::byte{});
  const auto place_of = [&](std::int64_t entry) {
    return index_at(entries.row_indices, entry) * entries.columns + index_at(entries.column_indices, entry);
  };
  // A sum that starts from -0 keeps the sign of a zero.
  const std::int64_t count = entries.values.size();
  for (std::int64_t entry = 0; entry < count; ++entry) set_value(dense, place_of(entry), {-0.0, -0.0});
  for (std::int64_t entry = 0; entry < count; ++entry)
    set_value(dense, place_of(entry), value_at(dense, place_of(entry)) + value_at(entries.values, entry));
  return dense;
}

matrix_entries nonzero_entries(const array& matrix) {
  const std::int64_t size = matrix.size();
  const std::int64_t columns = matrix.extents()[1];
  std::int64_t count = 0;
  for (std::int64_t place = 0; place < size; ++place) count += value_at(matrix, place) != 0.0;
  const auto room = [&](dtype type) { return array(context::cpu(), type, {count}); };
  matrix_entries entries{matrix.extents()[0], columns, room(dtype::i64), room(dtype::i64),
                         room(detail::is_complex(matrix.type()) ? dtype::c128 : dtype::f64)};
  std::int64_t entry = 0;
  for (std::int64_t place = 0; place < size; ++place) {
    const std::complex<double> value = value_at(matrix, place);
    if (value == 0.0) continue;
    entries.row_indices.items<std::int64_t>()[entry] = place / columns;
    entries.column_indices.items<std::int64_t>()[entry] = place % columns;
    set_value(entries.values, entry++, value);
  }
  return entries;
}

}  // namespace lanewise::io
