// Goes once through a long text of numbers, cell by cell. What is common is inline, and allocates nothing.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"

namespace lanewise::io {

/// A copy carries on from the same place.
class line_scanner {
 public:
  /// `text` has no NUL but the one that ends every string. A delimiter of ' ' stands for any run of spaces and tabs.
  line_scanner(const std::string& text, char delimiter, progress* meter = nullptr);

  /// Of the place that it has come to, from 1.
  std::int64_t line() const noexcept { return line_; }
  std::int64_t bytes_left() const noexcept { return end_ - at_; }

  /// The next character, or 0 at the end.
  char peek() const noexcept { return *at_; }

  /// The rest of this line as it is, which may be empty or a comment.
  std::string_view take_line();
  void skip_lines(std::int64_t count);

  /// From the start of a line, goes to the first cell of the next row that has something in it. False at the end.
  bool find_row() { return is_digit(*at_) || find_unusual_row(); }

  /// Passes what is left of the row.
  void end_row() {
    if (*at_ == '\n') {
      ++at_;
      ++line_;
    } else {
      end_unusual_row();
    }
    if (line_ % (1 << 16) == 0) advance(meter_, static_cast<double>(at_ - begin_), static_cast<double>(end_ - begin_));
  }

  /// Whether the row has no more cells.
  bool at_row_end() const noexcept { return is_line_end(*at_) || (delimiter_ == ' ' && (*at_ == '#' || *at_ == '%')); }

  /// Without its quotes and the blanks around it. Empty at the end of the row.
  std::string_view take_cell();

  /// All that are left of the row, which it ends.
  std::vector<std::string_view> take_cells();

  /// Passes all the rows that are left.
  std::int64_t count_rows();

  /// These two take a cell that is written in the usual way. They leave any other in its place, and return false.
  bool take_whole(std::uint64_t& value) {
    const bool quoted = *at_ == '"';
    const char* const first = at_ + (quoted ? 1 : 0);
    const char* next = first;
    for (value = 0; is_digit(*next); ++next) value = value * 10 + (*next - '0');
    if (next == first || (next - first > 19 && std::from_chars(first, next, value).ec != std::errc{})) return false;
    if (*next == '.' && next[1] == '0') next += 2;  // As pandas writes a column that once had a gap.
    return quoted ? *next == '"' && end_cell(next + 1) : end_cell(next);
  }

  bool take_real(double& value) {
    const auto [next, status] = std::from_chars(at_[0] == '+' && at_[1] != '-' ? at_ + 1 : at_, end_, value);
    if (status != std::errc{}) return false;
    return *next == 'D' || *next == 'd' ? take_fortran_real(next, value) : end_cell(next);
  }

 private:
  static bool is_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }
  static bool is_line_end(char letter) noexcept { return letter == '\n' || letter == '\r' || letter == '\0'; }

  const char* after_blanks(const char* next) const noexcept {
    while (*next == ' ' || (*next == '\t' && delimiter_ != '\t')) ++next;
    return next;
  }

  /// Goes on to the next cell, if this one can end there.
  bool end_cell(const char* end) noexcept {
    const char* next = after_blanks(end);
    if (*next == delimiter_) {
      next = after_blanks(next + 1);
    } else if (!is_line_end(*next) && (next == end || (delimiter_ != ' ' && *next != '#'))) {
      return false;
    }
    at_ = next;
    return true;
  }

  bool find_unusual_row();
  void end_unusual_row();
  bool take_quoted(std::string_view& cell);
  bool take_fortran_real(const char* exponent, double& value);

  const char* begin_;
  const char* at_;
  const char* end_;
  char delimiter_;
  std::int64_t line_ = 1;
  progress* meter_;
};

/// The ASCII among a file's first bytes, whether it is UTF-8 or UTF-16: enough to tell its format by.
std::string first_characters(const input_file& file);

/// Adds a note if the text ends in a digit: no count shows that a file was cut inside its last number.
void question_last_number(std::string_view text, std::vector<std::string>& notes);

/// A number from 0 to 2^64 - 1, however it is written: "+7", "7.0", "7e0".
std::optional<std::uint64_t> whole_number_in(std::string_view cell);

/// A number with a decimal point, if any, that does not overflow.
std::optional<double> real_number_in(std::string_view cell);

}  // namespace lanewise::io
