#include "io/line_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "io/numbers.hpp"
#include "io/text_rows.hpp"

namespace lanewise::io {
namespace {

template <class T>
std::optional<T> number_in(std::string_view cell) {
  if (cell.find(',') != std::string_view::npos) return std::nullopt;  // Decimals, thousands or two cells.
  std::string storage;
  T value{};
  if (!parse_number(plain_number(cell, '.', storage), dtype_of<T>, &value)) return std::nullopt;
  return value;
}

}  // namespace

line_scanner::line_scanner(const std::string& text, char delimiter, progress* meter)
    : begin_(text.c_str()), at_(begin_), end_(begin_ + text.size()), delimiter_(delimiter), meter_(meter) {}

std::string_view line_scanner::take_line() {
  const char* const first = at_;
  while (!is_line_end(*at_)) ++at_;
  const std::string_view text(first, at_);
  const std::string_view rest(at_, end_);
  at_ += rest.starts_with("\r\n") ? 2 : rest.starts_with("\r\r\n") ? 3 : rest.empty() ? 0 : 1;
  ++line_;
  return text;
}

void line_scanner::skip_lines(std::int64_t count) {
  for (; count > 0 && at_ != end_; --count) take_line();
}

bool line_scanner::find_unusual_row() {
  for (; at_ != end_; take_line()) {
    at_ = after_blanks(at_);
    const char* filled = at_;
    while (*filled == delimiter_ || *filled == ' ' || *filled == '\t' || *filled == '"') ++filled;
    if (is_digit(*filled) || (!is_line_end(*filled) && comment_marker({at_, end_}) == 0)) return true;
  }
  return false;
}

void line_scanner::end_unusual_row() {
  // In CSV a quoted cell may have line ends in it.
  while (delimiter_ != ' ' && !at_row_end()) take_cell();
  take_line();
}

/// A quote that does not close at the end of a cell is an ordinary character.
bool line_scanner::take_quoted(std::string_view& cell) {
  const char* close = std::strchr(at_ + 1, '"');
  while (close != nullptr && close[1] == '"') close = std::strchr(close + 2, '"');
  if (close == nullptr) return false;
  cell = {at_ + 1, close};
  const auto line_ends = std::ranges::count(cell, '\n');
  if ((delimiter_ == ' ' && line_ends > 0) || !end_cell(close + 1)) return false;
  line_ += line_ends;
  return true;
}

std::string_view line_scanner::take_cell() {
  std::string_view cell;
  if (at_row_end()) return cell;
  if (*at_ != '"' || !take_quoted(cell)) {
    const char* end = at_;
    while (!is_line_end(*end) && *end != delimiter_ && (*end != '\t' || delimiter_ != ' ')) ++end;
    cell = {at_, end};
    end_cell(end);
  }
  return trimmed(cell);
}

std::vector<std::string_view> line_scanner::take_cells() {
  std::vector<std::string_view> cells;
  while (!at_row_end()) cells.push_back(take_cell());
  end_row();
  return cells;
}

std::int64_t line_scanner::count_rows() {
  std::int64_t count = 0;
  for (; find_row(); ++count) end_row();
  return count;
}

bool line_scanner::take_fortran_real(const char* exponent, double& value) {
  const char* const first = *at_ == '+' ? at_ + 1 : at_;
  char copy[48];
  const std::ptrdiff_t length = std::min(std::ssize(copy), end_ - first);
  if (exponent - first >= length) return false;
  std::memcpy(copy, first, length);
  copy[exponent - first] = 'e';
  const auto [end, status] = std::from_chars(copy, copy + length, value);
  return status == std::errc{} && end_cell(first + (end - copy));
}

std::string first_characters(const input_file& file) {
  std::string start(file.start());
  std::erase_if(start, [](char letter) { return static_cast<signed char>(letter) <= 0; });
  return start;
}

void question_last_number(std::string_view text, std::vector<std::string>& notes) {
  if (text.empty() || text.back() < '0' || text.back() > '9') return;
  notes.emplace_back("its last line has no end, so if the file is truncated, its last number is cut short");
}

std::optional<std::uint64_t> whole_number_in(std::string_view cell) { return number_in<std::uint64_t>(cell); }

std::optional<double> real_number_in(std::string_view cell) { return number_in<double>(cell); }

}  // namespace lanewise::io
