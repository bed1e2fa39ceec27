// The serial oracle for conversions: list the entries, sort them, add those in one place, and write each format as it
// is defined.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "patterns/convert_sparse/problem.hpp"
#include "patterns/sparse/values.hpp"

namespace lanewise::patterns::convert_sparse {
namespace {

using numbers = std::vector<std::int64_t>;

struct entry {
  std::int64_t row;
  std::int64_t column;
  complex_value<double> value;  ///< Holds the bytes of a value of any type.
};

using entries = std::vector<entry>;

std::int64_t index_at(const sparse_form& form, const void* indices, std::int64_t place) {
  if (form.index_type == dtype::i32) return static_cast<const std::int32_t*>(indices)[place];
  return static_cast<const std::int64_t*>(indices)[place];
}

void set_index(const sparse_form& form, void* indices, std::int64_t place, std::int64_t index) {
  with_index_type(form.index_type,
                  [&]<class Index>(Index) { static_cast<Index*>(indices)[place] = static_cast<Index>(index); });
}

void set_value(const sparse_form& form, void* values, std::int64_t place, const entry& from) {
  const int bytes = size_of(form.value_type);
  std::memcpy(static_cast<std::byte*>(values) + place * bytes, &from.value, bytes);
}

entries entries_of(const sparse_form& in) {
  entries all;
  const int bytes = size_of(in.value_type);
  const auto at = [&](const void* indices, std::int64_t place) { return index_at(in, indices, place); };
  const auto add = [&](std::int64_t row, std::int64_t column, const void* values, std::int64_t place) {
    all.push_back({row, column, {}});
    std::memcpy(&all.back().value, static_cast<const std::byte*>(values) + place * bytes, bytes);
  };
  if (in.format == sparse_format::ell || in.format == sparse_format::hybrid) {
    for (std::int64_t slot = 0; slot < in.width * in.rows; ++slot) {
      if (at(in.ell_columns, slot) >= 0) add(slot % in.rows, at(in.ell_columns, slot), in.ell_values, slot);
    }
  }
  std::int64_t line = 0;
  for (std::int64_t place = 0; place < in.listed; ++place) {
    while (in.offsets != nullptr && at(in.offsets, line + 1) <= place) ++line;
    std::int64_t row = line;
    if (in.row_indices != nullptr) row = at(in.row_indices, place);
    if (in.format == sparse_format::jds) row = at(in.row_order, place - at(in.offsets, line));
    add(row, in.format == sparse_format::csc ? line : at(in.column_indices, place), in.values, place);
  }
  return all;
}

entries in_order(entries all, dtype value_type) {
  const auto place_of = [](const entry& each) { return std::pair(each.row, each.column); };
  std::ranges::stable_sort(all, {}, place_of);
  entries merged;
  for (const entry& each : all) {
    if (merged.empty() || place_of(merged.back()) != place_of(each)) {
      merged.push_back(each);
      continue;
    }
    with_value_type(value_type, [&]<class T>(T) {
      *reinterpret_cast<T*>(&merged.back().value) += *reinterpret_cast<const T*>(&each.value);
    });
  }
  return merged;
}

void add_indices(result& out, const void* sparse_form::* which, const numbers& indices) {
  void* to = out.add(which, out.form.index_type, std::ssize(indices));
  for (std::int64_t place = 0; place < std::ssize(indices); ++place) set_index(out.form, to, place, indices[place]);
}

void add_indices(result& out, const void* sparse_form::* which, const entries& list, std::int64_t entry::* index) {
  void* to = out.add(which, out.form.index_type, std::ssize(list));
  for (std::int64_t place = 0; place < std::ssize(list); ++place) set_index(out.form, to, place, list[place].*index);
}

/// The values, and the entries' columns as the array `which`.
void add_list(result& out, const entries& list, const void* sparse_form::* which = &sparse_form::column_indices) {
  out.form.listed = std::ssize(list);
  add_indices(out, which, list, &entry::column);
  void* values = out.add(&sparse_form::values, out.form.value_type, out.form.listed);
  for (std::int64_t place = 0; place < out.form.listed; ++place) set_value(out.form, values, place, list[place]);
}

void write_coo(result& out, const entries& list) {
  add_indices(out, &sparse_form::row_indices, list, &entry::row);
  add_list(out, list);
}

void write_compressed(result& out, const entries& list, std::int64_t lines, const void* sparse_form::* indices) {
  void* offsets = out.add(&sparse_form::offsets, out.form.index_type, lines + 1);
  for (std::int64_t line = 0, place = 0; line <= lines; ++line) {
    while (place < std::ssize(list) && list[place].row < line) ++place;
    set_index(out.form, offsets, line, place);
  }
  add_list(out, list, indices);
}

numbers lengths_of_rows(const entries& list, std::int64_t rows) {
  numbers lengths(rows);
  for (const entry& each : list) ++lengths[each.row];
  return lengths;
}

void write_padded(result& out, const entries& list, std::optional<std::int64_t> width) {
  const std::int64_t rows = out.form.rows;
  if (!width) {
    numbers lengths = lengths_of_rows(list, rows);
    std::ranges::sort(lengths, std::greater());
    width = rows == 0 ? 0 : lengths[out.form.format == sparse_format::ell ? 0 : rank_of_hybrid_width(rows)];
  }
  void* columns = nullptr;
  void* values = nullptr;
  out.add_ell_part(*width, columns, values);
  const auto set_slot = [&](std::int64_t slot, const entry& from) {
    set_index(out.form, columns, slot, from.column);
    set_value(out.form, values, slot, from);
  };
  for (std::int64_t slot = 0; slot < *width * rows; ++slot) set_slot(slot, {0, -1, {}});
  entries excess;
  for (std::int64_t place = 0, in_row = 0; place < std::ssize(list); ++place) {
    in_row = place > 0 && list[place].row == list[place - 1].row ? in_row + 1 : 0;
    in_row < *width ? set_slot(in_row * rows + list[place].row, list[place]) : excess.push_back(list[place]);
  }
  if (out.form.format == sparse_format::hybrid) write_coo(out, excess);
}

void write_jagged(result& out, const entries& list) {
  const numbers lengths = lengths_of_rows(list, out.form.rows);
  numbers starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), std::int64_t{0});
  numbers order(lengths.size());
  std::iota(order.begin(), order.end(), std::int64_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::int64_t row) { return lengths[row]; });
  out.form.width = order.empty() ? 0 : lengths[order.front()];
  entries jagged;
  numbers offsets{0};
  for (std::int64_t in_row = 0; in_row < out.form.width; ++in_row) {
    for (const std::int64_t row : order) {
      if (lengths[row] <= in_row) break;
      jagged.push_back(list[starts[row] + in_row]);
    }
    offsets.push_back(std::ssize(jagged));
  }
  add_indices(out, &sparse_form::offsets, offsets);
  add_indices(out, &sparse_form::row_order, order);
  add_list(out, jagged);
}

void convert(const context& /*ctx*/, const problem& job) {
  result& out = *job.out;
  entries list = entries_of(job.in);
  // CSC has the arrays that the transpose has in CSR.
  if (job.transpose != (out.form.format == sparse_format::csc)) {
    for (entry& each : list) std::swap(each.row, each.column);
  }
  list = in_order(std::move(list), job.in.value_type);
  out.form.entries = std::ssize(list);
  switch (out.form.format) {
    case sparse_format::coo: return write_coo(out, list);
    case sparse_format::csr: return write_compressed(out, list, out.form.rows, &sparse_form::column_indices);
    case sparse_format::csc: return write_compressed(out, list, out.form.columns, &sparse_form::row_indices);
    case sparse_format::ell:
    case sparse_format::hybrid: return write_padded(out, list, job.ell_width);
    case sparse_format::jds: return write_jagged(out, list);
  }
}

}  // namespace

extern const variant<problem> reference{.name = "reference",
                                        .idea = "One thread lists the entries, sorts them, and writes the format.",
                                        .prepare = convert,
                                        .run = nullptr};

}  // namespace lanewise::patterns::convert_sparse
