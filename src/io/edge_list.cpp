#include "io/edge_list.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <utility>

#include "io/arrays.hpp"
#include "io/dimacs.hpp"
#include "io/edge_layout.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/text_rows.hpp"
#include "io/vertex_numbers.hpp"
#include "io/words.hpp"
#include "runtime/types.hpp"

namespace lanewise::io {
namespace {

/// Spreadsheets cut numbers of 12 digits or more to 1.23457E+11, which would join vertices.
constexpr std::uint64_t least_cut_id = 100'000'000'000;

/// What SNAP and KONECT say in the comments at the top.
struct preamble {
  std::string_view format{};  ///< Empty if it is neither.
  direction stated = direction::unstated;
  bool bipartite = false;
  std::optional<std::uint64_t> edges{};
  std::uint64_t left_vertices = 0;
};

preamble read_preamble(const std::string& text) {
  preamble found;
  for (line_scanner lines(text, ' '); lines.bytes_left() > 0;) {
    const std::string_view line = trimmed(lines.take_line());
    if (line.empty()) continue;
    if (comment_marker(line) == 0) break;
    const std::string comment = lower_case(trimmed(line.substr(comment_marker(line))));
    std::vector<std::string_view> words = line_scanner(comment, ' ').take_cells();
    words.resize(4);
    if (line[0] == '%' && (words[0] == "sym" || words[0] == "asym" || words[0] == "bip")) {
      found = {"KONECT", words[0] == "asym" ? direction::directed : direction::undirected, words[0] == "bip"};
    } else if (found.format == "KONECT") {
      if (found.edges) continue;
      found.edges = whole_number_in(words[0]);
      if (found.edges) found.left_vertices = whole_number_in(words[1]).value_or(0);
    } else if ((words[0] == "directed" || words[0] == "undirected") && found.stated == direction::unstated) {
      found.format = "SNAP";
      found.stated = words[0] == "directed" ? direction::directed : direction::undirected;
    } else if (words[0] == "nodes:" && words[2] == "edges:") {
      found.format = "SNAP";
      found.edges = whole_number_in(words[3]);
    }
  }
  return found;
}

/// No fewer than the rows that hold an edge.
std::int64_t most_edges(const std::string& text) {
  std::int64_t line_ends = 0;
  const char* const letters = text.c_str();
  for (std::size_t place = 0; place < text.size(); ++place)
    line_ends += static_cast<int>(letters[place] == '\n') |
                 static_cast<int>(letters[place] == '\r' && letters[place + 1] != '\n');
  return std::min(line_ends, std::ssize(text) / 4) + 1;
}

/// Reads the ids of each row of a table.
class id_reader {
 public:
  id_reader(std::string_view file, const std::string& text, const edge_layout& layout, progress* meter)
      : file_(file), layout_(layout), lines_(text, layout.delimiter, meter) {
    lines_.skip_lines(layout.first_line - 1);
  }

  /// Returns how much of `ends` it filled.
  std::span<std::uint64_t> read(std::span<std::uint64_t> ends) {
    const auto [left, right] = std::minmax(layout_.source_column, layout_.target_column);
    const std::size_t left_end = left == layout_.source_column ? 0 : 1;
    std::size_t count = 0;
    for (; lines_.find_row(); count += 2) {
      for (std::size_t column = 0; column < left; ++column) lines_.take_cell();
      const std::uint64_t left_id = take_id(left);
      for (std::size_t column = left + 1; column < right; ++column) lines_.take_cell();
      ends[count + 1 - left_end] = take_id(right);
      ends[count + left_end] = left_id;
      if (!lines_.at_row_end() && wider_line_ == 0) look_past_ids();
      lines_.end_row();
    }
    return ends.first(count);
  }

  /// The first line that has something after its ids, or 0.
  std::int64_t wider_line() const noexcept { return wider_line_; }

 private:
  void look_past_ids() {
    const std::string_view cell = line_scanner(lines_).take_cell();
    if (!cell.empty() && comment_marker(cell) == 0) wider_line_ = lines_.line();
  }

  std::uint64_t take_id(std::size_t column) {
    std::uint64_t id = 0;
    return lines_.take_whole(id) || take_float(id) ? id : take_unusual_id(column);
  }

  /// As np.savetxt writes every number.
  bool take_float(std::uint64_t& id) {
    line_scanner after = lines_;
    double value = 0;
    if (layout_.delimiter == ';' || !after.take_real(value) || !(value >= 0 && value < least_cut_id)) return false;
    id = static_cast<std::uint64_t>(value);
    if (static_cast<double>(id) != value) return false;
    lines_ = after;
    return true;
  }

  std::uint64_t take_unusual_id(std::size_t column) {
    const std::string_view cell = lines_.take_cell();
    const std::int64_t line = lines_.line();
    const std::string other_fix =
        line == layout_.first_line ? fmt::format(", or pass a header with --skip-rows {}", line) : "";
    if (cell.empty())
      refuse_line(file_, line, "has no vertex in column {}; give each edge two ids{}", column, other_fix);
    // Semicolons are what spreadsheets write where a comma marks decimals.
    const bool either_mark = layout_.delimiter == ';';
    const std::optional<std::uint64_t> with_point = id_in(cell, '.');
    const std::optional<std::uint64_t> with_comma =
        either_mark || cell.find(',') != std::string_view::npos ? id_in(cell, ',') : std::nullopt;
    if (with_point && with_comma && with_point != with_comma && layout_.delimiter != ',')
      refuse_line(file_, line, "{} is ambiguous: its mark may set off decimals or thousands; write ids as digits alone",
                  in_quotes(cell));
    if (!with_point && !with_comma) {
      refuse_line(file_, line,
                  "{} in column {} is not a vertex id; number the vertices with whole numbers from 0 to 2^64 - 1, or "
                  "pick other columns with --source-column and --target-column{}",
                  in_quotes(cell), column, other_fix);
    }
    const std::uint64_t id = with_point.value_or(with_comma.value_or(0));
    if (id >= least_cut_id && cell.find_first_of("eE") < std::to_string(id).size())
      refuse_line(file_, line, "{} has lost digits; save the ids in full, or as text", in_quotes(cell));
    return id;
  }

  std::optional<std::uint64_t> id_in(std::string_view cell, char decimal_mark) {
    // With spaces in it, it is more likely to be two cells.
    if (cell.find(' ') != std::string_view::npos && layout_.delimiter == '\t') return std::nullopt;
    std::uint64_t id = 0;
    if (!parse_number(plain_number(cell, decimal_mark, storage_), dtype::u64, &id)) return std::nullopt;
    return id;
  }

  std::string_view file_;
  const edge_layout& layout_;
  line_scanner lines_;
  std::string storage_;
  std::int64_t wider_line_ = 0;
};

/// For each row, whether its cell in Gephi's column "Type" says "Undirected".
std::vector<bool> read_directions(std::string_view file, const std::string& text, const edge_layout& layout,
                                  std::size_t column) {
  std::vector<bool> undirected;
  line_scanner lines(text, layout.delimiter);
  for (lines.skip_lines(layout.first_line - 1); lines.find_row(); lines.end_row()) {
    for (std::size_t passed = 0; passed < column; ++passed) lines.take_cell();
    const std::string_view cell = lines.take_cell();
    const std::string word = lower_case(cell);
    if (word != "directed" && word != "undirected")
      refuse_line(file, lines.line(), "{} in column {} is no direction; write Directed or Undirected", in_quotes(cell),
                  column);
    undirected.push_back(word == "undirected");
  }
  return undirected;
}

void apply_directions(const std::vector<bool>& undirected, edge_list& graph) {
  const std::int64_t count = std::ranges::count(undirected, true);
  graph.stated = count == std::ssize(undirected) ? direction::undirected : direction::directed;
  if (count == 0 || graph.stated == direction::undirected) return;
  for (std::size_t edge = 0; edge < undirected.size(); ++edge) {
    if (!undirected[edge]) continue;
    graph.sources.push_back(graph.targets[edge]);
    graph.targets.push_back(graph.sources[edge]);
  }
  graph.notes.push_back(fmt::format("it has {} among directed ones; each is read as two edges, one for each way",
                                    counted(count, "undirected edge")));
}

/// Each side of a bipartite graph counts its vertices from 1, so the right side's ids are moved past the left's.
void set_sides_apart(std::string_view file, std::span<std::uint64_t> ends, std::uint64_t left_vertices,
                     edge_list& graph) {
  std::uint64_t shift = left_vertices;
  bool from_zero = false;
  for (std::size_t end = 0; end < ends.size(); end += 2) {
    shift = std::max(shift, ends[end]);
    from_zero |= ends[end + 1] == 0;
  }
  for (std::size_t end = 1; end < ends.size(); end += 2) {
    if (from_zero || __builtin_add_overflow(ends[end], shift, &ends[end]))
      refuse(file, "is bipartite, so each side needs ids from 1 to 2^63; number them so, or remove the line '% bip'");
  }
  graph.notes.push_back(fmt::format(
      "it is bipartite, and each side has ids of its own, so id N of the second column is vertex {} + N", shift));
}

/// Judges of programming contests, and some collections, put the counts of vertices and edges first.
void question_first_edge(std::span<const std::uint64_t> ends, std::int64_t line, edge_list& graph) {
  if (ends.size() < 6 || ends[1] != ends.size() / 2 - 1 || std::ranges::max(ends.subspan(2)) > ends[0]) return;
  graph.notes.push_back(
      fmt::format("line {0} is read as an edge; if it counts the vertices and the edges, give --skip-rows {0}", line));
}

edge_list read_table(std::string_view file, std::string text, const edge_options& options, progress* meter) {
  const preamble top = read_preamble(text);
  const edge_layout layout = find_edge_layout(file, text, options, top.format);
  edge_list graph{.format = top.format.empty() ? "edge list" : top.format, .stated = top.stated, .notes = layout.notes};
  array room(context::cpu(), dtype::u64, {2 * most_edges(text)});
  id_reader reader(file, text, layout, meter);
  const std::span<std::uint64_t> ends = reader.read(room.items<std::uint64_t>());
  graph.passes_columns = layout.passes_columns || reader.wider_line() > 0;
  if (graph.passes_columns && !layout.passes_columns && top.format != "KONECT")
    graph.notes.push_back(
        fmt::format("line {} has more than two ids, and the rest is passed over", reader.wider_line()));
  std::vector<bool> undirected;
  if (layout.direction_column) undirected = read_directions(file, text, layout, *layout.direction_column);
  question_last_number(text, graph.notes);
  std::string().swap(text);

  // The count is only in a comment, which stays when people cut a graph down.
  if (top.edges && *top.edges != ends.size() / 2) {
    graph.notes.push_back(fmt::format("warning: its comments promise {} edges, but it has {}; it may be truncated",
                                      *top.edges, ends.size() / 2));
  }
  if (layout.bare && top.format.empty()) question_first_edge(ends, layout.first_line, graph);
  if (top.bipartite) set_sides_apart(file, ends, top.left_vertices, graph);
  number_vertices(file, ends, graph);
  if (!undirected.empty()) apply_directions(undirected, graph);
  return graph;
}

void refuse_column_flags(std::string_view file, std::string_view format, const edge_options& options) {
  if (options.source_column.empty() && options.target_column.empty()) return;
  refuse(file, "is a {} file, which has no columns to choose; leave out --source-column and --target-column", format);
}

edge_list read_npy_edges(input_file& file) {
  const npy_header header = read_npy_header(file);
  if (header.extents.size() != 2 || header.extents[1] != 2 || detail::is_float(header.type) || header.boolean) {
    refuse(file.name(),
           "holds {} of shape {}; give edges as integers of shape (N, 2), or an adjacency matrix as a Matrix Market "
           "file, which lanewise convert_sparse -o FILE.mtx writes",
           header.boolean ? "bool" : name_of(header.type), shape_text(header.extents));
  }
  if (header.extents[0] == 0) refuse(file.name(), "has no edges; give a row for each, with the ids of two vertices");
  const array pairs = read_npy_data(file, header);
  array room(context::cpu(), dtype::u64, {pairs.size()});
  const std::span<std::uint64_t> ends = room.items<std::uint64_t>();
  detail::with_any_type(pairs.type(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const std::span<const T> ids = pairs.items<T>();
      if (const auto least = std::ranges::min_element(ids); std::cmp_less(*least, 0)) {
        refuse(file.name(), "{} in row {} is not a vertex id; number the vertices from 0 up", +*least,
               (least - ids.begin()) / 2);
      }
      std::ranges::copy(ids, ends.begin());
    }
  });
  edge_list graph{"npy"};
  number_vertices(file.name(), ends, graph);
  return graph;
}

edge_list edges_of_matrix(std::string_view file, const matrix_file& matrix) {
  const matrix_entries& entries = matrix.entries;
  if (entries.rows != entries.columns)
    refuse(file,
           "is a matrix of {} x {}, but that of a graph is square; give one with a row and a column for each vertex",
           entries.rows, entries.columns);
  check_vertex_count(file, 0, entries.rows);
  const bool general = matrix.header.symmetry == matrix_symmetry::general;
  edge_list graph{"Matrix Market", general ? direction::directed : direction::undirected, {entries.rows, 1}};
  graph.notes = matrix.notes;
  const std::int64_t count = entries.values.size();
  graph.sources.reserve(count);
  graph.targets.reserve(count);
  for (std::int64_t entry = 0; entry < count; ++entry) {
    if (matrix.header.dense && value_at(entries.values, entry) == 0.0) continue;
    graph.sources.push_back(static_cast<std::int32_t>(index_at(entries.row_indices, entry)));
    graph.targets.push_back(static_cast<std::int32_t>(index_at(entries.column_indices, entry)));
  }
  return graph;
}

}  // namespace

std::string_view name_of(direction stated) noexcept {
  constexpr std::string_view names[] = {"unstated", "directed", "undirected"};
  return names[static_cast<int>(stated)];
}

bool is_edge_list(const input_file& file) {
  const std::string_view extensions[] = {".gr", ".col", ".clq", ".dimacs", ".edges", ".edgelist", ".el", ".konect"};
  const std::string start = first_characters(file);
  return std::ranges::count(extensions, extension_of(file.name())) > 0 || !read_preamble(start).format.empty() ||
         is_dimacs({start, ' '}) || names_edge_columns(start);
}

edge_list read_edge_list(input_file& file, const edge_options& options, progress* meter) try {
  if (is_npy(file)) {
    refuse_column_flags(file.name(), ".npy", options);
    return read_npy_edges(file);
  }
  std::string text = read_characters(file);
  line_scanner lines(text, ' ', meter);
  lines.skip_lines(options.skip_rows);
  const bool matrix = is_matrix_market(file) || has_matrix_banner(text);
  if (!matrix && !is_dimacs(lines)) return read_table(file.name(), std::move(text), options, meter);
  refuse_column_flags(file.name(), matrix ? "Matrix Market" : "DIMACS", options);
  if (matrix) return edges_of_matrix(file.name(), parse_matrix_market(file.name(), std::move(text), meter));
  edge_list graph = read_dimacs(file.name(), lines);
  question_last_number(text, graph.notes);
  return graph;
} catch (const memory_error& failure) {
  refuse_in_place_of(file.name(), failure);
}

}  // namespace lanewise::io
