#include "io/matrix_header.hpp"

#include <algorithm>

#include "io/text_rows.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

constexpr std::uint64_t max_size = std::uint64_t{1} << 56;
constexpr std::string_view example_banner = "%%MatrixMarket matrix coordinate real general";

/// Network Repository's files have one % only.
bool is_banner(std::string_view line) {
  line = trimmed(line);
  const std::size_t word = line.find_first_not_of("% ");
  return line.starts_with('%') && word != std::string_view::npos &&
         lower_case(line.substr(word, 12)) == "matrixmarket" && (line.starts_with("%%") || word == 1);
}

/// Goes through the comments and empty lines at the top. Gives the last line that it took.
std::string_view find_banner(line_scanner& lines) {
  std::string_view line;
  while (lines.bytes_left() > 0) {
    line = trimmed(lines.take_line());
    if (is_banner(line) || (!line.empty() && comment_marker(line) == 0)) break;
  }
  return line;
}

void read_banner(std::string_view file, line_scanner& lines, matrix_top& top) {
  const std::string_view banner = find_banner(lines);
  const std::int64_t line = lines.line() - 1;
  if (!is_banner(banner)) {
    refuse_line(file, line, "has {} where a Matrix Market file has its banner; begin it with a line such as '{}'",
                banner.empty() ? "nothing" : in_quotes(banner), example_banner);
  }
  const std::string text = lower_case(banner.substr(banner.find_first_not_of("% ")));
  line_scanner words(text, ' ');
  words.take_cell();
  const auto choose = [&](std::string_view part, std::initializer_list<std::string_view> choices) {
    std::string_view word = words.take_cell();
    if (word == "double") word = "real";
    if (word == "unsigned-integer") word = "integer";  // As SciPy writes it.
    if (const auto* found = std::ranges::find(choices, word); found != choices.end()) return found - choices.begin();
    std::string list;
    for (const std::string_view choice : choices) append_listed(list, choice);
    refuse_line(file, line, "the banner has {} for its {}; write one of {}, as in '{}'",
                word.empty() ? "nothing" : in_quotes(word), part, list, example_banner);
  };
  matrix_header& header = top.header;
  top.vector = choose("object", {"matrix", "vector"}) == 1;
  header.dense = choose("format", {"coordinate", "array"}) == 1;
  header.field = static_cast<matrix_field>(choose("field", {"real", "integer", "complex", "pattern"}));
  header.symmetry =
      static_cast<matrix_symmetry>(choose("symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  if (header.dense && header.field == matrix_field::pattern)
    refuse_line(file, line, "the banner has 'array' with 'pattern', but an array lists values; write 'coordinate'");
}

/// An array lists all of a general matrix, and otherwise the lower triangle.
std::int64_t entries_of_array(std::string_view file, const matrix_top& top) {
  std::int64_t places = 0;
  if (__builtin_mul_overflow(top.rows, top.columns, &places) || places > static_cast<std::int64_t>(max_size)) {
    refuse_line(file, top.line, "an array of {} x {} is past the limit of 2^56 entries; correct the sizes", top.rows,
                top.columns);
  }
  if (top.header.symmetry == matrix_symmetry::general) return places;
  return (top.header.symmetry == matrix_symmetry::skew_symmetric ? places - top.rows : places + top.rows) / 2;
}

void read_sizes(std::string_view file, line_scanner& lines, matrix_top& top) {
  std::vector<std::int64_t*> sizes{&top.rows};
  std::string wanted = "rows";
  if (!top.vector) {
    sizes.push_back(&top.columns);
    wanted += " columns";
  }
  if (!top.header.dense) {
    sizes.push_back(&top.header.listed);
    wanted += " entries";
  }
  if (!lines.find_row()) refuse(file, "is truncated: it ends before its line of sizes, '{}'; copy it again", wanted);
  top.line = lines.line();
  const std::string_view written = line_scanner(lines).take_line();
  const std::vector<std::string_view> cells = lines.take_cells();
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    const auto size = cells.size() == sizes.size() ? whole_number_in(cells[index]) : std::nullopt;
    if (!size || *size > max_size) {
      refuse_line(file, top.line, "has {} for its sizes; {} file has '{}' there, as whole numbers from 0 to 2^56",
                  in_quotes(written), top.header.dense ? "an array" : "a coordinate", wanted);
    }
    *sizes[index] = static_cast<std::int64_t>(*size);
  }
  if (top.header.symmetry != matrix_symmetry::general && top.rows != top.columns) {
    refuse_line(file, top.line,
                "the matrix is {} x {}, but only a square one can be {}; correct the sizes or the banner", top.rows,
                top.columns, name_of(top.header.symmetry));
  }
  if (top.header.dense) top.header.listed = entries_of_array(file, top);
}

}  // namespace

std::string_view name_of(matrix_field field) noexcept {
  constexpr std::string_view names[] = {"real", "integer", "complex", "pattern"};
  return names[static_cast<int>(field)];
}

std::string_view name_of(matrix_symmetry symmetry) noexcept {
  constexpr std::string_view names[] = {"general", "symmetric", "skew-symmetric", "hermitian"};
  return names[static_cast<int>(symmetry)];
}

bool has_matrix_banner(const std::string& text) {
  line_scanner lines(text, ' ');
  return is_banner(find_banner(lines));
}

bool is_matrix_market(const input_file& file) {
  return extension_of(file.name()) == ".mtx" || has_matrix_banner(first_characters(file));
}

matrix_top read_matrix_top(std::string_view file, line_scanner& lines) {
  matrix_top top;
  read_banner(file, lines, top);
  read_sizes(file, lines, top);
  return top;
}

}  // namespace lanewise::io
