// The last stage, for ELL, hybrid and JDS: from a CSR matrix that is in order. A thread fills one slot of the result,
// so writes are coalesced and long rows are shared out.
#pragma once

#include <lanewise/reduce.hpp>
#include <lanewise/scan.hpp>
#include <lanewise/sort.hpp>

#include "patterns/convert_sparse/tuned/items.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

/// How many entries each row has past its first `skipped`.
struct measure_rows {
  index_reader offsets;
  std::int64_t rows;  ///< Any after these are empty.
  std::int64_t skipped;
  index_writer lengths;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t row) const {
    lengths.set(row, row < rows ? larger<std::int64_t>(offsets[row + 1] - offsets[row] - skipped, 0) : 0);
  }
};

struct fill_padded {
  entry_mover entries;
  index_reader offsets;
  std::int64_t rows;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t slot) const {
    const std::int64_t row = slot % rows;
    const std::int64_t source = offsets[row] + slot / rows;
    if (source < offsets[row + 1]) return entries.move(source, slot);
    entries.to_columns.set(slot, -1);
    entries.values.clear(slot);
  }
};

struct fill_excess {
  entry_mover entries;
  index_reader offsets;
  index_reader rows;
  index_reader excess_offsets;
  std::int64_t width;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t place) const {
    const std::int64_t row = rows[place];
    entries.move(offsets[row] + width + place - excess_offsets[row], place);
  }
};

/// A jagged column has an entry from each row that is longer than the column's number.
struct measure_jagged_columns {
  index_reader lengths;
  index_reader row_order;
  std::int64_t rows;
  index_writer heights;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t column) const {
    heights.set(column, first_reached(0, rows, [&](std::int64_t rank) { return lengths[row_order[rank]] <= column; }));
  }
};

struct fill_jagged {
  entry_mover entries;
  index_reader offsets;
  index_reader jagged_offsets;
  std::int64_t width;
  index_reader row_order;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t place) const {
    const jagged_place at = jagged_place::of(place, jagged_offsets, width);
    entries.move(offsets[row_order[at.rank]] + at.in_row, place);
  }
};

template <class Machine>
class row_layout {
 public:
  row_layout(const context& ctx, const call& run, const sparse_form& csr, result& out)
      : context_(ctx), run_(run), csr_(csr), offsets_(reader_of(csr, csr.offsets)), out_(out) {
    out.form.entries = csr.entries;
  }

  void write_ell() const { pad(greatest(measure(csr_.rows, 0))); }

  void write_hybrid(std::optional<std::int64_t> wanted_width) const {
    const std::int64_t width = wanted_width ? *wanted_width : usual_width();
    pad(width);
    array excess = measure(csr_.rows + 1, width);
    exclusive_scan(context_, excess.view(), excess.view());
    const index_reader excess_offsets = writer_of(excess).reader();
    const std::int64_t listed = fetch(context_, run_, excess_offsets, csr_.rows);
    const index_writer rows = add_indices(out_, &sparse_form::row_indices, listed);
    rows_from_offsets<Machine>(run_, excess_offsets, csr_.rows, rows, listed);
    Machine::for_each(run_, listed, fill_excess{add_list(listed), offsets_, rows.reader(), excess_offsets, width});
  }

  void write_jds() const {
    const dtype index_type = out_.form.index_type;
    array lengths = measure(csr_.rows, 0);
    const std::int64_t width = out_.form.width = greatest(lengths);
    const index_writer order = add_indices(out_, &sparse_form::row_order, csr_.rows);
    argsort(context_, lengths.view(), {order.data, index_type, csr_.rows}, {.descending = true});
    const index_writer starts = add_indices(out_, &sparse_form::offsets, width + 1);
    Machine::for_each(run_, width + 1,
                      measure_jagged_columns{writer_of(lengths).reader(), order.reader(), csr_.rows, starts});
    const any_view heights(starts.data, index_type, width + 1);
    exclusive_scan(context_, heights, heights);
    Machine::for_each(run_, csr_.entries,
                      fill_jagged{add_list(csr_.entries), offsets_, starts.reader(), width, order.reader()});
  }

 private:
  array measure(std::int64_t count, std::int64_t skipped) const {
    array lengths(context_, out_.form.index_type, {count});
    Machine::for_each(run_, count, measure_rows{offsets_, csr_.rows, skipped, writer_of(lengths)});
    return lengths;
  }

  std::int64_t greatest(const array& lengths) const {
    return lengths.size() == 0 ? 0 : reduce_to_host<std::int64_t>(context_, lengths.view(), {.op = op::max});
  }

  std::int64_t usual_width() const {
    if (csr_.rows == 0) return 0;
    array lengths = measure(csr_.rows, 0);
    lanewise::sort(context_, lengths.view(), lengths.view(), {.descending = true});
    return fetch(context_, run_, writer_of(lengths).reader(), rank_of_hybrid_width(csr_.rows));
  }

  entry_mover mover_to(void* columns, void* values) const {
    return {reader_of(csr_, csr_.column_indices),
            {columns, out_.form.index_type == dtype::i64},
            {csr_.values, values, size_of(csr_.value_type)}};
  }

  entry_mover add_list(std::int64_t size) const {
    out_.form.listed = size;
    void* columns = add_indices(out_, &sparse_form::column_indices, size).data;
    return mover_to(columns, out_.add(&sparse_form::values, csr_.value_type, size));
  }

  void pad(std::int64_t width) const {
    void* columns = nullptr;
    void* values = nullptr;
    out_.add_ell_part(width, columns, values);
    Machine::for_each(run_, width * csr_.rows, fill_padded{mover_to(columns, values), offsets_, csr_.rows});
  }

  const context& context_;
  const call& run_;
  const sparse_form& csr_;
  index_reader offsets_;
  result& out_;
};

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
