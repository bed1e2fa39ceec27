#include <lanewise/error.hpp>
#include <lanewise/sparse.hpp>

#include <algorithm>
#include <array>

#include "patterns/sparse/checks.hpp"
#include "patterns/sparse/draft.hpp"
#include "patterns/sparse/storage.hpp"
#include "patterns/sparse/values.hpp"
#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns {
namespace {

using detail::argument;
using detail::message;

constexpr std::int64_t max_sparse_side = std::int64_t{1} << 59;  // A view has fewer than 2^60 items.

sparse_arrays arrays_of(const sparse_form& form) {
  using enum sparse_format;
  const auto indices = [&](const void* data, std::int64_t size) { return any_const_view(data, form.index_type, size); };
  const sparse_format format = form.format;
  sparse_arrays arrays;
  if (format == csr) arrays.offsets = indices(form.offsets, form.rows + 1);
  if (format == csc) arrays.offsets = indices(form.offsets, form.columns + 1);
  if (format == jds) {
    arrays.offsets = indices(form.offsets, form.width + 1);
    arrays.row_order = indices(form.row_order, form.rows);
  }
  if (format == coo || format == csc || format == hybrid) arrays.row_indices = indices(form.row_indices, form.listed);
  if (format != csc && format != ell) arrays.column_indices = indices(form.column_indices, form.listed);
  if (format != ell) arrays.values = {form.values, form.value_type, form.listed};
  if (format == ell || format == hybrid) {
    arrays.ell_columns = {form.ell_columns, form.index_type, std::array{form.width, form.rows}};
    arrays.ell_values = {form.ell_values, form.value_type, std::array{form.width, form.rows}};
  }
  return arrays;
}

void check_side(const char* operation, const char* name, std::int64_t count, dtype index_type) {
  if (count < 0 || count > max_sparse_side) {
    throw value_error(message(operation, ": ", name, " is ", count, "; give 0 to 2^59"));
  }
  if (index_type == dtype::i32 && count > INT32_MAX) {
    throw type_error(
        message(operation, ": ", name, " is ", count, ", which i32 cannot count; convert the indices to i64"));
  }
}

/// One of a constructor's arrays, and its place in the form.
struct part {
  const char* name;
  const any_const_view& items;
  const void* sparse_form::* place;

  argument named() const { return {name, items}; }
};

/// `first` has the offsets, or the rows of a COO matrix, and `second` the other indices.
sparse_matrix construct(const context& ctx, const char* operation, sparse_format format, std::int64_t rows,
                        std::int64_t columns, const part& first, const part& second, const any_const_view& values,
                        const sparse_options& options) {
  check_index_vectors(operation, first.named(), second.named());
  check_side(operation, "rows", rows, first.items.type());
  check_side(operation, "columns", columns, first.items.type());
  if (std::ranges::count(sparse_value_types, values.type()) == 0) {
    throw type_error(message(operation, ": values is ", values.type(), "; convert it to f32, f64, c64 or c128"));
  }
  check_vector(operation, {"values", values});
  const std::int64_t entries = values.size();
  detail::check_size(operation, second.named(), entries, "one for each value");
  if (format == sparse_format::coo) detail::check_size(operation, first.named(), entries, "one for each value");
  if (format == sparse_format::csr) detail::check_size(operation, first.named(), rows + 1, "one more than the rows");
  if (format == sparse_format::csc) {
    detail::check_size(operation, first.named(), columns + 1, "one more than the columns");
  }
  ctx.backend().refuse_capture(operation);

  sparse_draft draft{ctx, {format, values.type(), first.items.type(), rows, columns, entries, entries}};
  for (const part& each : {first, second, part{"values", values, &sparse_form::values}}) {
    if (options.borrow) {
      detail::check_input(ctx, operation, each.named().or_complex());
      draft.form.*each.place = each.items.data();
    } else {
      draft.form.*each.place = draft.owned.emplace_back(copy_onto(ctx, each.items)).bytes().data();
    }
  }
  sparse_matrix matrix = std::move(draft).finish(false);
  const sparse_arrays& held = matrix.arrays();
  if (held.offsets.given()) check_offsets(ctx, operation, held.offsets, entries);
  check_indices(ctx, operation, "row_indices", held.row_indices, rows, "rows");
  check_indices(ctx, operation, "column_indices", held.column_indices, columns, "columns");
  return matrix;
}

}  // namespace

void* sparse_draft::add(const void* sparse_form::* which, dtype type, std::int64_t size) {
  void* items = owned.emplace_back(owner, type, shape{size}).bytes().data();
  form.*which = items;
  return items;
}

sparse_matrix sparse_draft::finish(bool in_order) && {
  owner.synchronize();
  return sparse_matrix(
      std::make_shared<detail::sparse_storage>(owner, form, arrays_of(form), std::move(owned), in_order));
}

}  // namespace lanewise::patterns

namespace lanewise {

using patterns::sparse_form;

std::string_view name_of(sparse_format format) noexcept {
  constexpr std::string_view names[] = {"coo", "csr", "csc", "ell", "hybrid", "jds"};
  const auto index = static_cast<std::size_t>(format);
  return index < std::size(names) ? names[index] : "unknown";
}

sparse_matrix sparse_matrix::from_coo(const context& ctx, std::int64_t rows, std::int64_t columns,
                                      const any_const_view& row_indices, const any_const_view& column_indices,
                                      const any_const_view& values, const sparse_options& options) {
  return patterns::construct(ctx, "from_coo", sparse_format::coo, rows, columns,
                             {"row_indices", row_indices, &sparse_form::row_indices},
                             {"column_indices", column_indices, &sparse_form::column_indices}, values, options);
}

sparse_matrix sparse_matrix::from_csr(const context& ctx, std::int64_t rows, std::int64_t columns,
                                      const any_const_view& offsets, const any_const_view& column_indices,
                                      const any_const_view& values, const sparse_options& options) {
  return patterns::construct(ctx, "from_csr", sparse_format::csr, rows, columns,
                             {"offsets", offsets, &sparse_form::offsets},
                             {"column_indices", column_indices, &sparse_form::column_indices}, values, options);
}

sparse_matrix sparse_matrix::from_csc(const context& ctx, std::int64_t rows, std::int64_t columns,
                                      const any_const_view& offsets, const any_const_view& row_indices,
                                      const any_const_view& values, const sparse_options& options) {
  return patterns::construct(ctx, "from_csc", sparse_format::csc, rows, columns,
                             {"offsets", offsets, &sparse_form::offsets},
                             {"row_indices", row_indices, &sparse_form::row_indices}, values, options);
}

std::int64_t sparse_matrix::rows() const noexcept { return storage_->form.rows; }
std::int64_t sparse_matrix::columns() const noexcept { return storage_->form.columns; }
std::int64_t sparse_matrix::entries() const noexcept { return storage_->form.entries; }
sparse_format sparse_matrix::format() const noexcept { return storage_->form.format; }
dtype sparse_matrix::value_type() const noexcept { return storage_->form.value_type; }
dtype sparse_matrix::index_type() const noexcept { return storage_->form.index_type; }
const sparse_arrays& sparse_matrix::arrays() const noexcept { return storage_->arrays; }

}  // namespace lanewise
