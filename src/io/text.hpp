// Tables of numbers as text: CSV, TSV and columns with spaces between them. docs/cli.md has the rules.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

/// Whatever is left out is worked out from the text.
struct read_options {
  std::optional<dtype> type{};
  std::string column{};  ///< A name, or an index from 0. Empty means every column.
  char delimiter = 0;    ///< ' ' stands for any run of spaces and tabs.
  char decimal_mark = 0;
  std::int64_t skip_rows = 0;  ///< Lines at the top, comments and empty ones included.
  // For messages: the flags that set those for this file. Empty if there is none.
  std::string_view column_flag = "--column";
  std::string_view skip_flag = "--skip-rows";
  bool narrow_floats = false;  ///< The caller takes f16 and bf16, so a .npy file's f16 is not widened.
  /// It is a filter's weights, whose places matter: one row or one column is a matrix too, and no empty one is dropped.
  bool holds_weights = false;
  bool complex_numbers = false;  ///< The caller takes c64 and c128.

  /// How to pass a header that ends on this line.
  std::string header_fix(std::int64_t line) const {
    if (holds_weights && skip_flag.empty()) return "write a line for each row of weights, and put # before a header";
    if (skip_flag.empty()) return "put # before a header";
    return "pass a header with " + std::string(skip_flag) + ' ' + std::to_string(line);
  }
};

/// What the text was taken to be.
struct text_form {
  char delimiter = ' ';
  char decimal_mark = '.';
  std::int64_t first_line = 0;       ///< Of the data; 0 if there is none.
  std::vector<std::string> names{};  ///< From the header, if there is one.
  std::vector<std::string> notes{};  ///< Choices that the user should hear of.
};

/// "comma", "semicolon", "tab", "space" or "point".
std::string_view name_of_mark(char mark);

/// One row or one column gives a vector unless `holds_weights` is set, and anything else a matrix.
array read_text(input_file& file, const read_options& options, text_form& form, progress* meter = nullptr);

/// A vector has one item a line; otherwise each line holds the last axis.
void write_text(output_file& file, const array& items, char delimiter, progress* meter = nullptr);

/// The rest of the file as UTF-8, without a byte order mark. Refuses what is not text.
std::string read_characters(input_file& file);

}  // namespace lanewise::io
