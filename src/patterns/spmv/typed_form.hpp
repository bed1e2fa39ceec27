// A sparse matrix with the types of its arrays known, and a walk over its entries in any format.
#pragma once

#include <lanewise/sparse.hpp>

#include <cstdint>

#include "patterns/sparse/form.hpp"
#include "patterns/sparse/values.hpp"

namespace lanewise::patterns::spmv {

/// See `sparse_form`.
template <class T, class Index>
struct typed_form {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t listed;
  std::int64_t width;
  const Index* offsets;
  const Index* row_indices;
  const Index* column_indices;
  const T* values;
  const Index* ell_columns;
  const T* ell_values;
  const Index* row_order;
};

/// Calls `function(typed_form<T, Index>)`.
template <class Function>
void with_typed_form(const sparse_form& a, const Function& function) {
  with_value_type(a.value_type, [&]<class T>(T) {
    with_index_type(a.index_type, [&]<class Index>(Index) {
      const auto indices = [](const void* items) { return static_cast<const Index*>(items); };
      function(typed_form<T, Index>{a.rows, a.columns, a.listed, a.width, indices(a.offsets), indices(a.row_indices),
                                    indices(a.column_indices), static_cast<const T*>(a.values), indices(a.ell_columns),
                                    static_cast<const T*>(a.ell_values), indices(a.row_order)});
    });
  });
}

/// Calls `visit(row, column, value)` for each entry of a matrix in host memory, in the order in which they are stored.
template <class T, class Index, class Visit>
void for_each_entry(sparse_format format, const typed_form<T, Index>& a, const Visit& visit) {
  if (format == sparse_format::ell || format == sparse_format::hybrid) {
    for (std::int64_t slot = 0; slot < a.width * a.rows; ++slot) {
      if (a.ell_columns[slot] >= 0) visit(slot % a.rows, a.ell_columns[slot], a.ell_values[slot]);
    }
  }
  const auto for_each_in_lines = [&](std::int64_t lines, const auto& visit_in_line) {
    for (std::int64_t line = 0; line < lines; ++line) {
      for (std::int64_t at = a.offsets[line]; at < a.offsets[line + 1]; ++at) visit_in_line(line, at);
    }
  };
  switch (format) {
    case sparse_format::ell: return;
    case sparse_format::coo:
    case sparse_format::hybrid:
      for (std::int64_t at = 0; at < a.listed; ++at) visit(a.row_indices[at], a.column_indices[at], a.values[at]);
      return;
    case sparse_format::csr:
      return for_each_in_lines(
          a.rows, [&](std::int64_t row, std::int64_t at) { visit(row, a.column_indices[at], a.values[at]); });
    case sparse_format::csc:
      return for_each_in_lines(
          a.columns, [&](std::int64_t column, std::int64_t at) { visit(a.row_indices[at], column, a.values[at]); });
    case sparse_format::jds:
      return for_each_in_lines(a.width, [&](std::int64_t jagged, std::int64_t at) {
        visit(a.row_order[at - a.offsets[jagged]], a.column_indices[at], a.values[at]);
      });
  }
}

}  // namespace lanewise::patterns::spmv
