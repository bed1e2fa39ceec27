#include "io/weights_text.hpp"

#include <algorithm>

#include "io/numbers.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

/// A word that is no fraction stays as it is.
std::string worked_out(std::string_view word) {
  const auto parse = [](std::string_view part, double& value) {
    std::string storage;
    const std::string_view plain = plain_number(part, '.', storage);
    return !plain.empty() && parse_number(plain, dtype::f64, &value);
  };
  const std::size_t slash = word.find('/');
  double above = 0;
  double below = 0;
  if (slash == std::string_view::npos || !parse(word.substr(0, slash), above) || !parse(word.substr(slash + 1), below))
    return std::string(word);
  return fmt::format("{:.17e}", above / below);  // With an exponent, its point cannot be taken to set off thousands.
}

class rewriter {
 public:
  explicit rewriter(std::string_view file) : file_(file) {}

  void add_line(std::string_view line) {
    ++line_;
    const std::string_view cells = line.substr(0, line.find('#'));
    if (cells.find_first_of("0123456789") != std::string_view::npos) {
      if (empty_row_ > 0) refuse_line(file_, empty_row_, "has only empty cells; write a 0 in each, or remove the row");
      has_weights_ = true;
    } else if (has_weights_ && cells.find_first_of(",;\t") != std::string_view::npos &&
               cells.find_first_not_of(",;\t \r\n") == std::string_view::npos) {
      empty_row_ = line_;
    }
    const std::size_t first = cells.find_first_not_of(" \t");
    in_brackets_ |= first != std::string_view::npos && cells[first] == '[' &&
                    cells.find_first_not_of("[ \t\r\n", first) == cells.find_first_of("+-.0123456789", first);
    add_cells(cells);
    plain_ += line.substr(cells.size());
  }

  std::string take() { return std::move(plain_); }

 private:
  void add_cells(std::string_view cells) {
    while (!cells.empty()) {
      const std::size_t length = std::min(cells.find_first_of("[],; \t\r\n\""), cells.size());
      plain_ += worked_out(cells.substr(0, length));
      cells.remove_prefix(length);
      if (cells.empty()) return;
      const char mark = cells[0];
      cells.remove_prefix(1);
      if (!in_brackets_ || (mark != '[' && mark != ']' && mark != ';')) {
        plain_ += mark;
      } else if (mark == '[') {
        if (++depth_ > 2) refuse_line(file_, line_, "has brackets three deep; save weights with three axes as .npy");
      } else {
        depth_ -= mark == ']';
        cells.remove_prefix(std::min(cells.find_first_not_of(", \t"), cells.size()));
        if (cells.find_first_not_of("]\r\n") != std::string_view::npos) plain_ += '\n';
      }
    }
  }

  std::string_view file_;
  std::string plain_;
  std::int64_t line_ = 0, empty_row_ = 0;
  int depth_ = 0;
  bool has_weights_ = false, in_brackets_ = false;
};

}  // namespace

std::string plain_weights(std::string_view file, std::string_view text) {
  rewriter lines(file);
  while (!text.empty()) {
    std::size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    length += text.substr(length - 1).starts_with("\r\n");
    lines.add_line(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines.take();
}

}  // namespace lanewise::io
