// Splits text into rows of cells, leaving out comments and empty rows.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise::io {

/// Without the blanks at its ends.
std::string_view trimmed(std::string_view text);

/// The length of the comment marker that `text` begins with, or 0.
std::size_t comment_marker(std::string_view text);

struct text_row {
  std::int64_t line = 0;
  std::vector<std::string_view> cells{};  ///< Without quotes and the blanks around them.

  /// The number of cells up to the last that is not empty.
  std::size_t width() const noexcept;
};

/// A copy carries on from the same place.
class row_reader {
 public:
  /// A delimiter of ' ' stands for any run of spaces and tabs.
  row_reader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// False at the end of the text.
  bool next(text_row& row);

  void skip_lines(std::int64_t count);

  /// The last comment line that was passed, without its marker: np.savetxt writes its header there.
  std::string_view last_comment() const noexcept { return last_comment_; }

  std::size_t bytes_left() const noexcept { return rest_.size(); }

 private:
  bool at_line_end() const noexcept;
  bool ends_cell(char letter) const noexcept;
  void skip_blanks();
  std::string_view take_line();
  bool take_quoted(std::string_view& cell);
  std::string_view take_cell();

  std::string_view rest_;
  char delimiter_;
  std::int64_t line_ = 1;
  std::string_view last_comment_;
};

}  // namespace lanewise::io
