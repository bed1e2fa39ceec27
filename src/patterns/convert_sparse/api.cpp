#include "patterns/convert_sparse/api.hpp"

#include <lanewise/error.hpp>
#include <lanewise/sparse.hpp>

#include <algorithm>

#include "patterns/sparse/checks.hpp"
#include "patterns/sparse/storage.hpp"
#include "runtime/backend.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::convert_sparse {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "convert_sparse";

dtype checked_index_type(const sparse_form& in, std::optional<dtype> wanted) {
  const bool narrow_will_do = std::max({in.rows, in.columns, in.entries}) <= INT32_MAX;
  if (!wanted) return narrow_will_do ? in.index_type : dtype::i64;
  if (wanted != dtype::i32 && wanted != dtype::i64) {
    throw type_error(message(operation, ": index_type is ", *wanted, "; give i32 or i64"));
  }
  if (wanted == dtype::i32 && !narrow_will_do) {
    throw type_error(message(operation, ": index_type is i32, which cannot count ", in.rows, " rows, ", in.columns,
                             " columns and ", in.entries, " entries; give i64"));
  }
  return *wanted;
}

void check_format(sparse_format format, std::optional<std::int64_t> ell_width) {
  if (format > sparse_format::jds) {
    throw value_error(message(operation, ": format is ", static_cast<int>(format), "; give one of sparse_format"));
  }
  if (!ell_width) return;
  if (format != sparse_format::hybrid) {
    throw value_error(message(operation, ": ell_width is given but the format is ", name_of(format),
                              "; leave it out, or convert to hybrid"));
  }
  if (*ell_width < 0 || *ell_width > INT32_MAX) {
    throw value_error(message(operation, ": ell_width is ", *ell_width, "; give 0 to ", INT32_MAX));
  }
}

/// Every format but COO takes memory for rows that have no entries.
void check_room_for_rows(const context& ctx, const sparse_form& out) {
  if (out.format == sparse_format::coo) return;
  const bool by_columns = out.format == sparse_format::csc;
  const std::int64_t count = by_columns ? out.columns : out.rows;
  // An offset. The formats that are made from CSR also sort the lengths of the rows, with their numbers.
  const int bytes_each = size_of(out.index_type) * (by_columns || out.format == sparse_format::csr ? 1 : 5);
  check_room(ctx, operation, static_cast<double>(count + 1) * bytes_each,
             message("the ", name_of(out.format), " form of a matrix with ", count, by_columns ? " columns" : " rows"),
             "use coo, whose size depends only on the entries");
}

}  // namespace

void result::add_ell_part(std::int64_t width, void*& columns, void*& values) {
  const bool whole = form.format == sparse_format::ell;
  const double slots = static_cast<double>(form.rows) * static_cast<double>(width);
  check_room(owner, operation, slots * (size_of(form.index_type) + size_of(form.value_type)),
             message(whole ? "the ELL form of " : "the ELL part of ", form.entries, " entries, with ", form.rows,
                     " rows padded to a width of ", width, ","),
             whole ? "use hybrid or csr, which do not pad to the longest row" : "give a smaller ell_width, or use csr");
  form.width = width;
  columns = add(&sparse_form::ell_columns, form.index_type, width * form.rows);
  values = add(&sparse_form::ell_values, form.value_type, width * form.rows);
}

void solve(const problem& job, std::string_view variant) {
  const context& ctx = job.out->owner;
  const plan chosen(ctx, job.operation, rungs(), variant, job);
  const entered scope(ctx.backend(), job.operation);
  chosen.prepare();
}

}  // namespace lanewise::patterns::convert_sparse

lanewise::sparse_matrix lanewise::convert_sparse(const context& ctx, const sparse_matrix& matrix, sparse_format format,
                                                 const convert_sparse_options& options) {
  using namespace patterns::convert_sparse;
  const detail::sparse_storage& held = matrix.storage();
  const patterns::sparse_form& in = held.form;
  detail::check_same_device(ctx, operation, "matrix", held.owner);
  check_format(format, options.ell_width);
  ctx.backend().refuse_capture(operation);
  result made{{ctx,
               {.format = format,
                .value_type = in.value_type,
                .index_type = checked_index_type(in, options.index_type),
                .rows = options.transpose ? in.columns : in.rows,
                .columns = options.transpose ? in.rows : in.columns}}};
  check_room_for_rows(ctx, made.form);
  solve({.operation = operation,
         .in = in,
         .in_order = held.in_order,
         .transpose = options.transpose,
         .ell_width = options.ell_width,
         .out = &made,
         .rung = {options.block_size, options.tile}},
        options.variant);
  return std::move(made).finish(true);
}
