// The third stage: from sorted entries to COO or CSR, with those in one place added into one. Count the places in each
// tile, scan the counts, and let the first entry of each place write it.
#pragma once

#include "patterns/convert_sparse/tuned/items.hpp"
#include "patterns/scan/problem.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

struct starts_a_place {
  entry_list list;
  bool on_diagonal = false;  ///< Leaves out every other place.

  LANEWISE_HOST_DEVICE bool operator()(std::int64_t entry) const {
    const std::int64_t row = list.rows[entry];
    const std::int64_t column = list.columns[entry];
    if (on_diagonal && row != column) return false;
    return entry == 0 || column != list.columns[entry - 1] || row != list.rows[entry - 1];
  }
};

struct write_place {
  entry_list list;
  dtype value_type;
  index_writer rows;
  index_writer columns;
  void* values;

  LANEWISE_HOST_DEVICE void operator()(std::int64_t entry, std::int64_t place) const {
    const std::int64_t row = list.rows[entry];
    const std::int64_t column = list.columns[entry];
    rows.set(place, row);
    columns.set(place, column);
    if (list.value_bytes == 0) return;
    const std::int64_t end = first_reached_nearby(entry + 1, list.size, [&](std::int64_t next) {
      return list.columns[next] != column || list.rows[next] != row;
    });
    if (end == entry + 1) return value_mover{list.values, values, list.value_bytes}.move(entry, place);
    if (value_type == dtype::f32) add_up<float>(entry, end, place);
    if (value_type == dtype::f64) add_up<double>(entry, end, place);
    if (value_type == dtype::c64) add_up<complex_value<float>>(entry, end, place);
    if (value_type == dtype::c128) add_up<complex_value<double>>(entry, end, place);
  }

  /// From left to right, so that every device rounds alike. Only the additions wait for each other: a batch of loads is
  /// in flight at once.
  template <class T>
  LANEWISE_HOST_DEVICE void add_up(std::int64_t entry, std::int64_t end, std::int64_t place) const {
    constexpr int batch = 128 / sizeof(T);
    const T* terms = static_cast<const T*>(list.values);
    T sum = terms[entry++];
    for (; entry + batch <= end; entry += batch) {
      T loaded[batch];
      for (int term = 0; term < batch; ++term) loaded[term] = terms[entry + term];
      for (int term = 0; term < batch; ++term) sum += loaded[term];
    }
    for (; entry < end; ++entry) sum += terms[entry];
    static_cast<T*>(values)[place] = sum;
  }
};

/// Waits, and returns how many entries pass the test. `up_to` gets how many there are up to the end of each tile.
template <class Machine>
std::int64_t count_places(const context& ctx, call& run, const starts_a_place& test, std::int64_t*& up_to) {
  const std::int64_t tiles = divide_up(test.list.size, Machine::tile);
  if (tiles == 0) return 0;
  up_to = run.scratch<std::int64_t>(tiles);
  Machine::count_tiles(run, test.list.size, test, up_to);
  lines all;
  all.length = all.item.extents[0] = tiles;
  Machine::scan(run, {op::sum, false, dtype::i64, dtype::i64, up_to, up_to, {all, all}, {}});
  return run.sizing() ? 0 : fetch(ctx, run, {up_to, true}, tiles - 1);
}

/// `out` is COO or CSR.
template <class Machine>
void merge_places(const context& ctx, call& run, const entry_list& list, const problem& job, result& out) {
  sparse_form& form = out.form;
  const bool compressed = form.format == sparse_format::csr;
  std::int64_t* up_to = nullptr;
  if (job.mirror) out.loops = count_places<Machine>(ctx, run, {list, true}, up_to);
  form.entries = form.listed = count_places<Machine>(ctx, run, {list}, up_to);
  index_writer rows{nullptr, form.index_type == dtype::i64};
  if (compressed) rows.data = run.scratch<std::byte>(list.size * size_of(form.index_type));
  if (run.sizing()) return;

  if (!compressed) rows = add_indices(out, &sparse_form::row_indices, form.entries);
  const index_writer columns = add_indices(out, &sparse_form::column_indices, form.entries);
  void* values = job.as_graph ? nullptr : out.add(&sparse_form::values, form.value_type, form.entries);
  Machine::compact(run, list.size, starts_a_place{list}, up_to,
                   write_place{list, form.value_type, rows, columns, values});
  if (!compressed) return;
  const dtype offset_type = job.as_graph ? dtype::i64 : form.index_type;
  const index_writer offsets{out.add(&sparse_form::offsets, offset_type, form.rows + 1), offset_type == dtype::i64};
  offsets_from_rows<Machine>(run, rows.reader(), form.entries, offsets, form.rows);
}

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
