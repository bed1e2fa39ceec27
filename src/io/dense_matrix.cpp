#include "io/dense_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/edge_list.hpp"
#include "io/line_scanner.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"
#include "io/text_layout.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

constexpr std::string_view entries_fix =
    "give those as a Matrix Market file, which counts from 1 and begins with '%%MatrixMarket matrix coordinate real "
    "general' and 'ROWS COLUMNS ENTRIES'";

bool is_named_as_table(const input_file& file) {
  const std::string extension = extension_of(file.name());
  return extension == ".csv" || extension == ".tsv";
}

/// The header that pandas gives the columns of an array, or else an empty row. `start` may end inside it.
text_row find_header_of_numbers(std::string_view file, std::string_view start) {
  for (const char delimiter : {',', ';', '\t'}) {
    row_reader reader(start, delimiter);
    text_row header, below;
    if (!reader.next(header) || index_columns(header) == 0) continue;
    const bool whole = reader.next(below);
    if (!whole) header.cells.pop_back();
    if (whole && below.cells[0].empty()) continue;
    if (numbers_its_columns(header)) return header;
    if (whole && header.cells[0].empty() && header.cells.size() > 1 && is_number(header.cells[1])) {
      refuse_line(
          file, header.line,
          "begins with an empty cell; fill it in, or save the matrix without the labels of its rows and columns");
    }
  }
  return {};
}

array without_columns(const array& table, std::int64_t rows, std::int64_t left_out) {
  const std::int64_t columns = table.size() / rows;
  array rest(context::cpu(), table.type(), {rows, columns - left_out});
  const std::size_t width = size_of(table.type());
  for (std::int64_t row = 0; row < rows; ++row) {
    std::memcpy(&rest.bytes()[row * (columns - left_out) * width], &table.bytes()[(row * columns + left_out) * width],
                (columns - left_out) * width);
  }
  return rest;
}

bool names_entries(const std::vector<std::string>& names) {
  const auto has_one_of = [&](std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      const std::string word = lower_case(name);
      return std::ranges::count(choices, word.substr(0, word.find_first_of("_ ."))) > 0;
    });
  };
  return has_one_of({"row", "rows", "r", "i"}) && has_one_of({"col", "cols", "column", "columns", "c", "j"});
}

/// Whether each row could be two indices and perhaps a value. A square one must also begin with their count.
bool may_be_entries(const array& matrix) {
  const std::int64_t rows = matrix.extents()[0];
  const std::int64_t columns = matrix.extents()[1];
  if (columns < 2 || columns > 4) return false;
  const auto is_index = [&](std::int64_t place) {
    const std::complex<double> value = value_at(matrix, place);
    return value == std::floor(std::abs(value.real()));
  };
  for (std::int64_t row = 0; row < rows; ++row) {
    if (!is_index(row * columns) || !is_index(row * columns + 1)) return false;
  }
  if (rows != columns) return true;
  // "ROWS COLUMNS 2", and two entries within those sizes.
  const auto within = [&](std::int64_t place) {
    const double index = value_at(matrix, place).real();
    return index >= 1 && index <= value_at(matrix, place % 3).real();
  };
  return rows == 3 && value_at(matrix, 2) == 2.0 && within(3) && within(4) && within(6) && within(7);
}

}  // namespace

bool is_dense_text(const input_file& file) {
  if (is_matrix_market(file) || is_edge_list(file)) return false;
  const std::string start = first_characters(file);
  text_row row;
  return is_named_as_table(file) || (!start.starts_with('%') && row_reader(start, ' ').next(row));
}

array read_dense_text(input_file& file, std::vector<std::string>& notes, progress* meter) {
  const std::string start = first_characters(file);
  const text_row numbers = find_header_of_numbers(file.name(), start);
  text_form form;
  array matrix = read_text(
      file, {.skip_rows = numbers.line, .column_flag = {}, .skip_flag = {}, .complex_numbers = true}, form, meter);
  if (matrix.size() == 0) refuse(file.name(), "has no rows; give a matrix, best as a Matrix Market file");
  notes = form.notes;

  row_reader reader(start, form.delimiter);
  reader.skip_lines(form.first_line - 1);
  text_row first;
  reader.next(first);
  const bool flat = matrix.extents().size() == 1;
  const std::int64_t rows = !flat ? matrix.extents()[0] : first.width() > 1 || numbers.line > 0 ? 1 : matrix.size();
  const std::int64_t columns = matrix.size() / rows;
  auto indices = static_cast<std::int64_t>(index_columns(numbers));
  if (!form.names.empty()) {
    // An unnamed column that is empty too is gone already.
    const auto unnamed = static_cast<std::int64_t>(index_columns({0, {form.names.begin(), form.names.end()}}));
    indices = std::clamp<std::int64_t>(columns - (std::ssize(form.names) - unnamed), 0, unnamed);
  }
  if (indices >= columns) refuse(file.name(), "has only an index; give a matrix, best as a Matrix Market file");
  if (indices > 0) notes.push_back(fmt::format("its index is passed over: {} at the left", counted(indices, "column")));
  if (flat || indices > 0) matrix = without_columns(matrix, rows, indices);

  if (columns - indices <= 4 && names_entries(form.names))
    refuse(file.name(), "by its header, it lists entries and is no dense matrix; {}", entries_fix);
  if (!may_be_entries(matrix)) return matrix;
  // `write_text` gives whole floats a ".0", which nobody gives an index.
  const bool floats = !first.cells.empty() && (first.cells[0].ends_with(".0") || first.cells[0].ends_with('j'));
  if (!is_named_as_table(file) && !floats)
    refuse(file.name(), "looks like a list of entries; {}. If it is a dense matrix, name it .csv", entries_fix);
  notes.push_back(fmt::format("if its rows are entries, {}", entries_fix));
  return matrix;
}

}  // namespace lanewise::io
