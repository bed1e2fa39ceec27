// From any format to any other: list the entries, sort them, merge those in one place, and lay them out. A stage with
// nothing to do is left out.
#pragma once

#include <utility>

#include "patterns/convert_sparse/tuned/layouts.hpp"
#include "patterns/convert_sparse/tuned/listing.hpp"
#include "patterns/convert_sparse/tuned/merging.hpp"
#include "patterns/convert_sparse/tuned/sorting.hpp"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {

/// `out` is COO or CSR.
template <class Machine>
void put_in_order(const context& ctx, const call& direct, const problem& job, bool transpose, result& out) {
  std::vector<array> kept;
  entry_list list = list_entries<Machine>(ctx, direct, job.in, job.as_graph ? 0 : size_of(job.in.value_type), kept);
  if (transpose) std::swap(list.rows, list.columns);
  const disorder state = job.mirror ? disorder::rows_and_columns : survey<Machine>(ctx, job.operation, list);
  execute(ctx, job.operation, {}, [&](call& run) {
    const entry_sorter<Machine> sorter(run, list, out.form, state, job.mirror);
    solve_in_turn(run, 2, [&](call& own, std::int64_t turn) {
      turn == 0 ? sorter.sort(own) : merge_places<Machine>(ctx, own, sorter.sorted(), job, out);
    });
  });
}

/// CSC has the arrays that the transpose has in CSR.
inline void swap_sides(sparse_form& form) {
  form.format = form.format == sparse_format::csc ? sparse_format::csr : sparse_format::csc;
  std::swap(form.rows, form.columns);
  std::swap(form.row_indices, form.column_indices);
}

template <class Machine>
void convert(const context& ctx, const problem& job) {
  const call direct(ctx.backend(), nullptr, nullptr);  // For the steps that take no scratch.
  result& out = *job.out;
  const sparse_format format = out.form.format;
  if (format == sparse_format::coo || format == sparse_format::csr) {
    return put_in_order<Machine>(ctx, direct, job, job.transpose, out);
  }
  if (format == sparse_format::csc) {
    swap_sides(out.form);
    put_in_order<Machine>(ctx, direct, job, !job.transpose, out);
    return swap_sides(out.form);
  }

  result by_rows{{ctx, out.form}};
  by_rows.form.format = sparse_format::csr;
  const bool ready = job.in.format == sparse_format::csr && job.in_order && !job.transpose;
  if (!ready) put_in_order<Machine>(ctx, direct, job, job.transpose, by_rows);
  const row_layout<Machine> layout(ctx, direct, ready ? job.in : by_rows.form, out);
  if (format == sparse_format::ell) layout.write_ell();
  if (format == sparse_format::hybrid) layout.write_hybrid(job.ell_width);
  if (format == sparse_format::jds) layout.write_jds();
}

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
