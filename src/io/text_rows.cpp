#include "io/text_rows.hpp"

#include <algorithm>

#include "io/numbers.hpp"

namespace lanewise::io {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
  while (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  return text;
}

std::size_t comment_marker(std::string_view text) {
  if (text.starts_with("//")) return 2;
  if (!text.starts_with('#')) return text.starts_with('%') ? 1 : 0;
  // A spreadsheet's failed cells stand for values, and must not vanish.
  for (const char* failure : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (text.starts_with(failure)) return 0;
  }
  return 1;
}

std::size_t text_row::width() const noexcept {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool row_reader::at_line_end() const noexcept { return rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r'; }

bool row_reader::ends_cell(char letter) const noexcept {
  return letter == delimiter_ || letter == '\n' || letter == '\r' || (letter == '\t' && delimiter_ == ' ');
}

void row_reader::skip_blanks() {
  while (!rest_.empty() && is_blank(rest_[0]) && (rest_[0] != '\t' || delimiter_ != '\t')) rest_.remove_prefix(1);
}

std::string_view row_reader::take_line() {
  const std::string_view start = rest_;
  while (!at_line_end()) rest_.remove_prefix(1);
  const std::string_view line = start.substr(0, start.size() - rest_.size());
  rest_.remove_prefix(rest_.starts_with("\r\r\n") ? 3 : rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
  ++line_;
  return line;
}

void row_reader::skip_lines(std::int64_t count) {
  for (; count > 0 && !rest_.empty(); --count) take_line();
}

/// A quote that does not close at the end of a cell is an ordinary character.
bool row_reader::take_quoted(std::string_view& cell) {
  if (!rest_.starts_with('"')) return false;
  std::size_t close = rest_.find('"', 1);
  while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) close = rest_.find('"', close + 2);
  if (close == std::string_view::npos) return false;

  row_reader after = *this;
  after.rest_.remove_prefix(close + 1);
  if (delimiter_ != ' ') after.skip_blanks();
  if (!after.rest_.empty() && !ends_cell(after.rest_[0])) return false;
  cell = rest_.substr(1, close - 1);
  line_ += std::ranges::count(cell, '\n');
  rest_ = after.rest_;
  return true;
}

std::string_view row_reader::take_cell() {
  std::string_view cell;
  if (take_quoted(cell)) return trimmed(cell);
  std::size_t length = 0;
  for (; length < rest_.size() && !ends_cell(rest_[length]); ++length) {
    // A comment may follow a number; in other text, as in "Item #3", the sign is only a sign.
    const bool marker = rest_[length] == '#' && length > 0 && is_blank(rest_[length - 1]);
    if (marker && is_number(trimmed(rest_.substr(0, length)))) break;
  }
  cell = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return trimmed(cell);
}

bool row_reader::next(text_row& row) {
  while (!rest_.empty()) {
    row.line = line_;
    row.cells.clear();
    skip_blanks();
    if (const std::size_t marker = comment_marker(rest_)) {
      last_comment_ = take_line().substr(marker);
      continue;
    }
    for (bool more = true; more;) {
      row.cells.push_back(take_cell());
      if (delimiter_ == ' ') {
        skip_blanks();
        more = !at_line_end() && (rest_[0] != '#' || comment_marker(rest_) == 0);
      } else {
        more = rest_.starts_with(delimiter_);
        rest_.remove_prefix(more ? 1 : 0);
        skip_blanks();
        more = more && !rest_.starts_with("# ");
      }
    }
    take_line();
    if (row.width() > 0) return true;
  }
  return false;
}

}  // namespace lanewise::io
