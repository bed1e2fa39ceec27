// The first stage of a conversion: from any format to a list of entries. Arrays that already suit are not copied.
#pragma once

#include <lanewise/scan.hpp>

#include <vector>

#include "patterns/convert_sparse/tuned/items.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

struct store_jagged_row {
  index_reader offsets;
  index_reader row_order;
  index_writer rows;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t entry, std::int64_t jagged_column) const {
    rows.set(entry, row_order[entry - offsets[jagged_column]]);
  }
};

struct measure_padded_rows {
  index_reader columns;
  std::int64_t rows;
  std::int64_t width;
  index_writer lengths;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t row) const {
    lengths.set(row, first_reached(0, width, [&](std::int64_t in_row) { return columns[in_row * rows + row] < 0; }));
  }
};

struct drop_padding {
  entry_mover entries;
  std::int64_t row_count;
  index_reader starts;
  index_writer rows;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t slot) const {
    if (entries.from_columns[slot] < 0) return;
    const std::int64_t row = slot % row_count;
    const std::int64_t place = starts[row] + slot / row_count;
    rows.set(place, row);
    entries.move(slot, place);
  }
};

/// The ELL part row by row, and then the COO part.
template <class Machine>
entry_list list_padded(const context& ctx, const call& run, const sparse_form& in, int value_bytes,
                       std::vector<array>& kept) {
  const index_writer rows = writer_of(kept.emplace_back(ctx, in.index_type, shape{in.entries}));
  const index_writer columns = writer_of(kept.emplace_back(ctx, in.index_type, shape{in.entries}));
  void* values = kept.emplace_back(ctx, dtype::u8, shape{in.entries * value_bytes}).bytes().data();
  array& starts = kept.emplace_back(ctx, in.index_type, shape{in.rows});
  const index_reader padded = reader_of(in, in.ell_columns);
  Machine::for_each(run, in.rows, measure_padded_rows{padded, in.rows, in.width, writer_of(starts)});
  exclusive_scan(ctx, starts.view(), starts.view());
  Machine::for_each(
      run, in.width * in.rows,
      drop_padding{{padded, columns, {in.ell_values, values, value_bytes}}, in.rows, writer_of(starts).reader(), rows});
  const auto append = [&](const void* from, void* to, int bytes) {
    run.copy(from, static_cast<std::byte*>(to) + (in.entries - in.listed) * bytes, in.listed * bytes);
  };
  append(in.row_indices, rows.data, size_of(in.index_type));
  append(in.column_indices, columns.data, size_of(in.index_type));
  append(in.values, values, value_bytes);
  return {in.entries, rows.reader(), columns.reader(), values, value_bytes};
}

/// `kept` gets the arrays that have to be made.
template <class Machine>
entry_list list_entries(const context& ctx, const call& run, const sparse_form& in, int value_bytes,
                        std::vector<array>& kept) {
  if (in.format == sparse_format::ell || in.format == sparse_format::hybrid) {
    return list_padded<Machine>(ctx, run, in, value_bytes, kept);
  }
  entry_list list{in.entries, reader_of(in, in.row_indices), reader_of(in, in.column_indices), in.values, value_bytes};
  if (in.format == sparse_format::coo) return list;
  const index_reader offsets = reader_of(in, in.offsets);
  const index_writer missing = writer_of(kept.emplace_back(ctx, in.index_type, shape{in.entries}));
  const bool by_columns = in.format == sparse_format::csc;
  if (in.format == sparse_format::jds) {
    for_each_in_lines<Machine>(run, offsets, in.width, in.entries,
                               store_jagged_row{offsets, reader_of(in, in.row_order), missing});
  } else {
    for_each_in_lines<Machine>(run, offsets, by_columns ? in.columns : in.rows, in.entries, store_index{missing});
  }
  (by_columns ? list.columns : list.rows) = missing.reader();
  return list;
}

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
