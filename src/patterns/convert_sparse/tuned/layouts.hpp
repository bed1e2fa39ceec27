// The last stage, for ELL, hybrid and JDS: from a CSR matrix that is in order. The slots of the result are shared out,
// and not its rows. These formats transpose the entries, so they are visited in an order that keeps both the reads
// and the writes in the cache.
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

/// Goes through a band of rows from left to right, and then through the next.
struct fill_padded {
  entry_mover entries;
  index_reader offsets;
  std::int64_t rows;
  std::int64_t width;
  static constexpr int band = 32;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t visit) const {
    const std::int64_t top = visit / (band * width) * band;
    const std::int64_t height = smaller<std::int64_t>(band, rows - top);
    const std::int64_t in_band = visit - top * width;
    const std::int64_t in_row = height == band ? in_band / band : in_band / height;
    const std::int64_t row = top + in_band - in_row * height;
    const std::int64_t slot = in_row * rows + row;
    const std::int64_t source = offsets[row] + in_row;
    if (source < offsets[row + 1]) return entries.move(source, slot);
    entries.to_columns.set(slot, -1);
    entries.values.clear(slot);
  }
};

struct fill_excess {
  entry_mover entries;
  index_reader offsets;
  index_reader excess_offsets;
  std::int64_t width;
  index_writer rows;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t place, std::int64_t row) const {
    rows.set(place, row);
    entries.move(offsets[row] + width + place - excess_offsets[row], place);
  }
};

/// A jagged column has an entry from each row that is longer than the column's number.
struct measure_jagged_columns {
  index_reader falling_lengths;
  std::int64_t rows;
  index_writer heights;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t column) const {
    heights.set(column, first_reached(0, rows, [&](std::int64_t rank) { return falling_lengths[rank] <= column; }));
  }
};

/// Goes along each row in turn, longest first. A row's rank is its place in that order.
struct fill_jagged {
  entry_mover entries;
  index_reader offsets;
  index_reader row_order;
  index_reader ranked_offsets;
  index_reader jagged_offsets;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t visit, std::int64_t rank) const {
    const std::int64_t in_row = visit - ranked_offsets[rank];
    entries.move(offsets[row_order[rank]] + in_row, jagged_offsets[in_row] + rank);
  }
};

struct number_rows {
  index_writer numbers;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t row) const { numbers.set(row, row); }
};

template <class Machine>
class row_layout {
 public:
  row_layout(const context& ctx, const call& run, const sparse_form& csr, result& out)
      : context_(ctx), run_(run), csr_(csr), offsets_(reader_of(csr, csr.offsets)), out_(out) {
    out.form.entries = csr.entries;
  }

  void write_ell() const {
    const array lengths = measure(csr_.rows + 1, 0);  // The last is 0, so there is a greatest even with no rows.
    pad(reduce_to_host<std::int64_t>(context_, lengths.view(), {.op = op::max}));
  }

  void write_hybrid(std::optional<std::int64_t> wanted_width) const {
    const std::int64_t width = wanted_width ? *wanted_width : usual_width();
    pad(width);
    array excess = measure(csr_.rows + 1, width);
    exclusive_scan(context_, excess.view(), excess.view());
    const index_reader excess_offsets = writer_of(excess).reader();
    const std::int64_t listed = fetch(context_, run_, excess_offsets, csr_.rows);
    const index_writer rows = add_indices(out_, &sparse_form::row_indices, listed);
    for_each_in_lines<Machine>(run_, excess_offsets, csr_.rows, listed,
                               fill_excess{add_list(listed), offsets_, excess_offsets, width, rows});
  }

  void write_jds() const {
    const dtype type = out_.form.index_type;
    array ranked = measure(csr_.rows + 1, 0);  // The lengths, then in falling order, then scanned into offsets.
    const index_writer by_rank = writer_of(ranked);
    const index_writer order = add_indices(out_, &sparse_form::row_order, csr_.rows);
    Machine::for_each(run_, csr_.rows, number_rows{order});
    const any_view lengths(by_rank.data, type, csr_.rows);
    const any_view rows(order.data, type, csr_.rows);
    sort_pairs(context_, lengths, rows, lengths, rows, {.descending = true});

    const std::int64_t width = out_.form.width = fetch(context_, run_, by_rank.reader(), 0);
    const index_writer starts = add_indices(out_, &sparse_form::offsets, width + 1);
    Machine::for_each(run_, width + 1, measure_jagged_columns{by_rank.reader(), csr_.rows, starts});
    for (const any_view& counts : {any_view(starts.data, type, width + 1), ranked.view()})
      exclusive_scan(context_, counts, counts);
    for_each_in_lines<Machine>(
        run_, by_rank.reader(), csr_.rows, csr_.entries,
        fill_jagged{add_list(csr_.entries), offsets_, order.reader(), by_rank.reader(), starts.reader()});
  }

 private:
  array measure(std::int64_t count, std::int64_t skipped) const {
    array lengths(context_, out_.form.index_type, {count});
    Machine::for_each(run_, count, measure_rows{offsets_, csr_.rows, skipped, writer_of(lengths)});
    return lengths;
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
    Machine::for_each(run_, width * csr_.rows, fill_padded{mover_to(columns, values), offsets_, csr_.rows, width});
  }

  const context& context_;
  const call& run_;
  const sparse_form& csr_;
  index_reader offsets_;
  result& out_;
};

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
