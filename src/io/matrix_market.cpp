#include "io/matrix_market.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

#include "io/matrix_header.hpp"
#include "io/text.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

using complex = std::complex<double>;

std::string entries_text(std::int64_t count) { return fmt::format("{} {}", count, count == 1 ? "entry" : "entries"); }

/// Reads the lines under the sizes, and refuses those that do not suit them.
class entry_lines {
 public:
  entry_lines(std::string_view file, const matrix_top& top, const line_scanner& lines)
      : file_(file), top_(top), lines_(lines) {}

  std::int64_t line() const noexcept { return lines_.line(); }
  bool rounded() const noexcept { return rounded_; }

  /// Before any memory is taken for them. Each has a digit and a line end at least.
  void check_claim() const {
    if (top_.header.listed > (lines_.bytes_left() + 1) / 2) refuse_too_few(line_scanner(lines_).count_rows());
  }

  /// Calls `take(index, row, column, value)` for each entry, with the row and the column from 0.
  template <class Function>
  void for_each(Function take) {
    const matrix_header& header = top_.header;
    const bool general = header.symmetry == matrix_symmetry::general;
    const int below = header.symmetry == matrix_symmetry::skew_symmetric ? 1 : 0;
    std::int64_t row = below - 1;
    std::int64_t column = 0;
    for (index_ = 0; index_ < header.listed; ++index_) {
      if (!lines_.find_row()) refuse_too_few(index_);
      if (!header.dense) {
        row = take_index("row", top_.rows);
        if (!top_.vector) column = take_index("column", top_.columns);
      } else if (++row == top_.rows) {
        ++column;
        row = general ? 0 : column + below;
      }
      const double real = header.field == matrix_field::pattern ? 1 : take_value();
      const double imaginary = header.field == matrix_field::complex ? take_value() : 0;
      if (!lines_.at_row_end()) refuse_extra_cell();
      take(index_, row, column, complex(real, imaginary));
      lines_.end_row();
    }
    if (lines_.find_row()) refuse_too_many();
  }

 private:
  std::int64_t take_index(const char* axis, std::int64_t extent) {
    std::uint64_t index = 0;
    if (!lines_.take_whole(index)) index = take_unusual_index(axis, extent);
    if (index - 1 >= static_cast<std::uint64_t>(extent)) refuse_index(axis, std::to_string(index), extent);
    return static_cast<std::int64_t>(index - 1);
  }

  std::uint64_t take_unusual_index(const char* axis, std::int64_t extent) {
    const std::string_view cell = take_cell();
    if (const auto index = whole_number_in(cell)) return *index;
    if (const auto number = real_number_in(cell); number && *number == std::trunc(*number))
      refuse_index(axis, cell, extent);
    refuse_line(file_, line(), "{} is not a {} index; each line needs '{}', with spaces between", in_quotes(cell), axis,
                line_form());
  }

  double take_value() {
    double value = 0;
    if (!lines_.take_real(value)) value = take_unusual_value();
    if (top_.header.field != matrix_field::integer) return value;
    if (std::abs(value) >= 0x1p53) {
      rounded_ = true;
    } else if (std::isnan(value) || value != static_cast<double>(static_cast<std::int64_t>(value))) {
      refuse_line(file_, line(), "{} is not an integer, as the banner says; correct it, or write 'real' there", value);
    }
    return value;
  }

  double take_unusual_value() {
    const std::string_view cell = take_cell();
    if (const auto value = real_number_in(cell)) return *value;
    refuse_line(file_, line(), "{} is not a number that f64 holds; write it as in -1.5e3, with a decimal point",
                in_quotes(cell));
  }

  std::string_view take_cell() {
    if (!lines_.at_row_end()) return lines_.take_cell();
    if (lines_.bytes_left() == 0) {
      refuse_line(file_, line(), "is truncated: it ends inside entry {} of {}; copy it again", index_ + 1,
                  top_.header.listed);
    }
    refuse_line(file_, line(), "has too few numbers; each line needs '{}'. Correct the line or the banner",
                line_form());
  }

  std::string line_form() const {
    const matrix_field field = top_.header.field;
    const std::string place = top_.header.dense ? "" : top_.vector ? " row" : " row column";
    return (place + (field == matrix_field::pattern   ? ""
                     : field == matrix_field::complex ? " real imaginary"
                                                      : " value"))
        .substr(1);
  }

  [[noreturn]] void refuse_extra_cell() {
    refuse_line(file_, line(), "{} is one number too many; each line needs '{}' alone. Correct the line or the banner",
                in_quotes(lines_.take_cell()), line_form());
  }

  [[noreturn]] void refuse_index(const char* axis, std::string_view index, std::int64_t extent) const {
    refuse_line(file_, line(), "{} {} is out of range: the matrix is {} x {}, so {}s run from 1 to {}; {}", axis,
                index.substr(0, 60), top_.rows, top_.columns, axis, extent,
                index == "0" ? "add 1 to every index" : "correct the entry or the sizes");
  }

  [[noreturn]] void refuse_too_few(std::int64_t found) const {
    refuse_line(file_, top_.line,
                "the header promises {} of a {} x {} matrix, but the file has {}; copy it again if it is truncated, or "
                "correct the sizes",
                entries_text(top_.header.listed), top_.rows, top_.columns, found);
  }

  [[noreturn]] void refuse_too_many() {
    const std::int64_t first_extra = line();
    refuse_line(file_, first_extra,
                "the header promises {} of a {} x {} matrix, but the file has {}; correct the sizes on line {}",
                entries_text(top_.header.listed), top_.rows, top_.columns, top_.header.listed + lines_.count_rows(),
                top_.line);
  }

  std::string_view file_;
  const matrix_top& top_;
  line_scanner lines_;
  std::int64_t index_ = 0;
  bool rounded_ = false;
};

template <class Index, class Value>
class entry_reader {
 public:
  entry_reader(std::string_view file, const matrix_top& top, const line_scanner& lines)
      : file_(file), top_(top), start_(lines) {}

  matrix_file read() {
    entry_lines lines(file_, top_, start_);
    lines.check_claim();
    matrix_entries entries = make_room(top_.header.listed);
    Index* const rows = entries.row_indices.items<Index>().data();
    Index* const columns = entries.column_indices.items<Index>().data();
    Value* const values = entries.values.items<Value>().data();
    const matrix_symmetry symmetry = top_.header.symmetry;
    lines.for_each([&](std::int64_t index, std::int64_t row, std::int64_t column, complex value) {
      rows[index] = static_cast<Index>(row);
      columns[index] = static_cast<Index>(column);
      if constexpr (std::is_same_v<Value, complex>) {
        values[index] = value;
      } else {
        values[index] = value.real();
      }
      above_ += row < column;
      below_ += row > column;
      if (symmetry > matrix_symmetry::symmetric && row == column) check_diagonal(lines.line(), row, value);
    });
    if (lines.rounded()) notes_.emplace_back("it has integers past 2^53, which f64 may round");
    if (symmetry == matrix_symmetry::general) return {top_.header, std::move(entries), notes_};
    if (above_ > 0 && below_ > 0) refuse_any_pair(entries);
    return {top_.header, mirrored(entries), notes_};
  }

 private:
  matrix_entries make_room(std::int64_t count) const {
    const auto room = [&](dtype type) { return array(context::cpu(), type, {count}); };
    return {top_.rows, top_.columns, room(dtype_of<Index>), room(dtype_of<Index>), room(dtype_of<Value>)};
  }

  void check_diagonal(std::int64_t line, std::int64_t row, complex value) {
    if (top_.header.symmetry == matrix_symmetry::skew_symmetric && value != 0.0) {
      refuse_line(
          file_, line,
          "entry ({0}, {0}) is not zero, as the diagonal of a skew-symmetric matrix is; correct it or the banner",
          row + 1);
    }
    // Rounding leaves such parts in matrices that are Hermitian on paper.
    if (value.imag() != 0 && notes_.empty())
      notes_.push_back(
          fmt::format("it is called hermitian, but its diagonal is not real on line {}; that is kept", line));
  }

  /// An entry above the diagonal is mirrored like one below. With both, the file may mean their sum, or be a whole
  /// matrix under the wrong banner.
  void refuse_any_pair(const matrix_entries& entries) const {
    const auto rows = entries.row_indices.items<Index>();
    const auto columns = entries.column_indices.items<Index>();
    std::vector<std::pair<std::int64_t, std::int64_t>> lower;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (rows[index] > columns[index]) lower.emplace_back(rows[index], columns[index]);
    }
    std::ranges::sort(lower);
    entry_lines lines(file_, top_, start_);
    lines.for_each([&](std::int64_t /*index*/, std::int64_t row, std::int64_t column, complex /*value*/) {
      if (row >= column || !std::ranges::binary_search(lower, std::pair(column, row))) return;
      refuse_line(
          file_, lines.line(),
          "has both ({0}, {1}) and ({1}, {0}), but a {2} file lists one of each such pair; remove one, or write "
          "'general' in the banner if the file has the whole matrix",
          row + 1, column + 1, name_of(top_.header.symmetry));
    });
  }

  Value across_diagonal(Value value) const {
    if constexpr (std::is_same_v<Value, complex>) {
      if (top_.header.symmetry == matrix_symmetry::hermitian) return std::conj(value);
    }
    return top_.header.symmetry == matrix_symmetry::skew_symmetric ? Value{} - value : value;
  }

  matrix_entries mirrored(const matrix_entries& half) const {
    matrix_entries whole = make_room(top_.header.listed + above_ + below_);
    Index* rows = whole.row_indices.items<Index>().data();
    Index* columns = whole.column_indices.items<Index>().data();
    Value* values = whole.values.items<Value>().data();
    const auto add = [&](Index row, Index column, Value value) {
      *rows++ = row;
      *columns++ = column;
      *values++ = value;
    };
    const auto listed_rows = half.row_indices.items<Index>();
    const auto listed_columns = half.column_indices.items<Index>();
    const auto listed_values = half.values.items<Value>();
    for (std::size_t index = 0; index < listed_rows.size(); ++index) {
      const Index row = listed_rows[index];
      const Index column = listed_columns[index];
      add(row, column, listed_values[index]);
      if (row != column) add(column, row, across_diagonal(listed_values[index]));
    }
    return whole;
  }

  std::string_view file_;
  const matrix_top& top_;
  const line_scanner& start_;
  std::int64_t above_ = 0;
  std::int64_t below_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

matrix_file parse_matrix_market(std::string_view file, std::string text, progress* meter) try {
  // Text that is copied from a web page has no-break spaces.
  for (std::size_t place = 0; (place = text.find("\u00A0", place)) != std::string::npos;)
    text[place] = text[place + 1] = ' ';
  line_scanner lines(text, ' ', meter);
  const matrix_top top = read_matrix_top(file, lines);
  const auto read = [&]<class Index>(Index) {
    if (top.header.field == matrix_field::complex) return entry_reader<Index, complex>(file, top, lines).read();
    return entry_reader<Index, double>(file, top, lines).read();
  };
  const std::int64_t most_entries = top.header.listed * (top.header.symmetry == matrix_symmetry::general ? 1 : 2);
  matrix_file matrix =
      std::max({top.rows, top.columns, most_entries}) <= INT32_MAX ? read(std::int32_t{}) : read(std::int64_t{});
  question_last_number(text, matrix.notes);
  return matrix;
} catch (const memory_error& failure) {
  refuse_in_place_of(file, failure);
}

matrix_file read_matrix_market(input_file& file, progress* meter) {
  return parse_matrix_market(file.name(), read_characters(file), meter);
}

}  // namespace lanewise::io
