#include "io/dimacs.hpp"

#include <algorithm>

#include "io/vertex_numbers.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

/// The letter that begins the next line that is no comment, in lower case. A digit if the line begins with a number,
/// which it leaves in place; '?' for anything else; 0 at the end.
char next_kind(line_scanner& lines) {
  for (; lines.find_row(); lines.take_line()) {
    const char first = lines.peek();
    if (first >= '0' && first <= '9') return '0';
    const char letter = static_cast<char>(first | ('a' - 'A'));
    if (letter != 'c') return lines.take_cell().size() == 1 ? letter : '?';
  }
  return 0;
}

class dimacs_reader {
 public:
  dimacs_reader(std::string_view file, const line_scanner& lines) : file_(file), lines_(lines) {}

  edge_list read() {
    read_problem();
    const bool directed = graph_.stated == direction::directed;
    const char edge_kind = directed ? 'a' : 'e';
    const auto room = std::min<std::uint64_t>(edges_, lines_.bytes_left() / 4 + 1);
    graph_.sources.reserve(room);
    graph_.targets.reserve(room);
    std::int64_t first_extra = 0;
    for (char kind = 0; (kind = next_kind(lines_)) != 0; lines_.end_row()) {
      if (kind == 'n') continue;  // What a flow problem says of a vertex.
      if (kind != edge_kind && (kind != '0' || directed)) {
        refuse_line(file_, lines_.line(), "is neither an edge nor a comment; write '{} FROM TO', or put c before it",
                    edge_kind);
      }
      if (graph_.sources.size() == edges_) first_extra = lines_.line();
      graph_.sources.push_back(take_vertex());
      graph_.targets.push_back(take_vertex());
    }
    if (graph_.sources.size() == edges_) return std::move(graph_);
    refuse_line(file_, first_extra > 0 ? first_extra : problem_line_,
                "the header promises {} edge{}, but the file has {}; {}correct the count on line {}", edges_,
                edges_ == 1 ? "" : "s", graph_.sources.size(),
                first_extra > 0 ? "" : "copy it again if it is truncated, or ", problem_line_);
  }

 private:
  void read_problem() {
    const bool found = next_kind(lines_) == 'p';
    problem_line_ = lines_.line();
    const std::string problem = lower_case(lines_.take_cell());
    const auto vertices = whole_number_in(lines_.take_cell());
    const auto edges = whole_number_in(lines_.take_cell());
    for (const char* name : {"sp", "max", "min", "asn"}) {
      if (problem == name) graph_.stated = direction::directed;
    }
    for (const char* name : {"edge", "edges", "col", "tw"}) {
      if (problem == name) graph_.stated = direction::undirected;
    }
    if (!found || !vertices || !edges || graph_.stated == direction::unstated) {
      refuse_line(file_, problem_line_,
                  "is not the header of a DIMACS graph; write 'p sp VERTICES EDGES' before arcs, or 'p edge VERTICES "
                  "EDGES' before undirected edges");
    }
    check_vertex_count(file_, problem_line_, *vertices);
    graph_.vertices = {static_cast<std::int64_t>(*vertices), 1};
    edges_ = *edges;
    lines_.end_row();
  }

  std::int32_t take_vertex() {
    std::uint64_t id = 0;
    if (!lines_.take_whole(id)) {
      const std::string_view cell = lines_.take_cell();
      const auto number = whole_number_in(cell);
      if (!number) refuse_vertex(cell.empty() ? "a vertex is missing" : in_quotes(cell) + " is not a vertex");
      id = *number;
    }
    if (id - 1 >= static_cast<std::uint64_t>(graph_.vertices.count))
      refuse_vertex(fmt::format("vertex {} is out of range", id));
    return static_cast<std::int32_t>(id - 1);
  }

  [[noreturn]] void refuse_vertex(const std::string& fault) const {
    refuse_line(file_, lines_.line(), "{}: by line {}, the vertices run from 1 to {}; correct the edge or the header",
                fault, problem_line_, graph_.vertices.count);
  }

  std::string_view file_;
  line_scanner lines_;
  edge_list graph_{.format = "DIMACS"};
  std::uint64_t edges_ = 0;
  std::int64_t problem_line_ = 0;
};

}  // namespace

bool is_dimacs(line_scanner lines) {
  const char kind = next_kind(lines);
  const std::vector<std::string_view> cells = lines.take_cells();
  if (cells.size() < 2) return false;
  if (kind == 'p') return cells[0] == "aux" || real_number_in(cells[1]);
  return (kind == 'a' || kind == 'e') && whole_number_in(cells[0]) && whole_number_in(cells[1]);
}

edge_list read_dimacs(std::string_view file, line_scanner lines) { return dimacs_reader(file, lines).read(); }

}  // namespace lanewise::io
