// Preprocessed C++ as a list of tokens that can be edited. Whatever lies between them stays as it is, so every token
// stays on its line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::sim {

enum class token_kind : std::uint8_t { word, number, string, character, symbol };

/// A symbol is one character, `::`, `->` or `...`. So `>>` is two.
struct token {
  token_kind kind;
  std::string_view text;
  int file;
  int line;
  std::size_t partner = 0;  ///< The other of a pair of round, square or curly brackets. 0 if there is none.
};

/// Tokens from `first` up to, but not including, `end`.
struct token_range {
  std::size_t first;
  std::size_t end;

  std::size_t size() const { return end - first; }
};

/// An `#include`, which `g++ -dI` leaves in its output.
struct inclusion {
  std::string name;
  bool quoted;
  int file;
  int line;
  int found = 0;  ///< The file that it opened, or 0.
};

class token_list {
 public:
  /// Keeps views of the text.
  explicit token_list(std::string_view preprocessed);

  /// The first token is an empty one, and so is any past the end: looking around needs no checks.
  const token& operator[](std::size_t index) const { return tokens_[index < tokens_.size() ? index : 0]; }
  std::size_t size() const { return tokens_.size(); }
  bool is(std::size_t index, std::string_view text) const { return (*this)[index].text == text; }
  bool is_word(std::size_t index) const { return (*this)[index].kind == token_kind::word; }
  bool is_closer(std::size_t index) const { return is(index, ")") || is(index, "]") || is(index, "}"); }

  /// The next token, or the one after the closing bracket if this one opens.
  std::size_t after(std::size_t index) const;

  /// What lies between a bracket and its partner.
  token_range inside(std::size_t opener) const { return {opener + 1, (*this)[opener].partner}; }

  /// The parts between commas, leaving whole what is in brackets or looks like template arguments.
  std::vector<token_range> split(token_range list) const;

  /// The tokens as they were read, on one line.
  std::string joined(token_range range) const;

  void replace(std::size_t index, std::string text);
  void erase(token_range range);
  void insert_before(std::size_t index, const std::string& text);
  void insert_after(std::size_t index, const std::string& text);

  /// A line marker, after which text counts as being on this token's line.
  std::string marker(std::size_t index) const;

  std::string edited(token_range range) const;

  /// All of the text, less the `#include` lines.
  std::string edited() const;

  const std::vector<inclusion>& inclusions() const { return inclusions_; }
  const std::string& path(int file) const { return files_[file].path; }
  bool is_system(int file) const { return files_[file].system; }

  /// Throws std::runtime_error with "file:line: message".
  [[noreturn]] void refuse(int file, int line, const std::string& message) const;
  [[noreturn]] void refuse(std::size_t index, const std::string& message) const;

 private:
  using position = std::string_view::iterator;

  struct file_name {
    std::string path;
    std::string_view spelling;
    bool system;
  };

  struct edit {
    std::string before, text, after;
  };

  void read_directive(std::string_view directive, int& file, int& line);
  void pair_brackets();
  edit& edit_of(std::size_t index);
  std::string edited(token_range range, position from, position to) const;

  std::string_view text_;
  std::vector<token> tokens_;
  std::vector<file_name> files_;
  std::vector<inclusion> inclusions_;
  std::map<std::size_t, edit> edits_;
};

}  // namespace lanewise::sim
