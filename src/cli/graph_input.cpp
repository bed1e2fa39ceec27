#include "cli/graph_input.hpp"

#include <filesystem>

#include "io/words.hpp"

namespace lanewise::cli {

void edge_columns::declare(options& arguments) {
  arguments.text("--source-column", "NAME|INDEX", "Of an edge list; the first is 0 (default: by its header)", source);
  arguments.text("--target-column", "NAME|INDEX", "The same for where each edge leads", target);
}

io::edge_options edge_columns::with(const io::read_options& reading) const {
  if (source.empty() != target.empty()) throw usage_error("give both --source-column and --target-column, or neither");
  return {source, target, reading.delimiter, reading.skip_rows};
}

void graph_input::declare(options& arguments, common_flags& flags) {
  flags.kind = input_kind::graph;
  flags.declare(arguments);
  arguments.group("Input");
  columns_.declare(arguments);
}

io::edge_list graph_input::read(job& work, const common_flags& flags) const {
  const io::edge_options chosen = columns_.with(flags.reading);
  io::edge_list graph;
  work.read(flags.input, [&](io::progress* meter) {
    io::input_file file(flags.input, meter);
    graph = io::read_edge_list(file, chosen, meter);
    for (const std::string& line : graph.notes) work.note(fmt::format("{}: {}", file.name(), line));
  });
  std::error_code ignored;
  if (graph.passes_columns && flags.output != "-" && std::filesystem::equivalent(flags.input, flags.output, ignored)) {
    io::refuse(flags.input,
               "is also an output, but only some columns are read, so the rest would be lost; write to another file");
  }
  const std::int64_t listed = std::ssize(graph.sources);
  work.describe_input(
      fmt::format("{}, {} vertices, {} listed", graph.format, graph.vertices.count, io::counted(listed, "edge")),
      json::object({{"path", json()},
                    {"format", graph.format},
                    {"direction", name_of(graph.stated)},
                    {"vertices", graph.vertices.count},
                    {"listed_edges", listed}}));
  return graph;
}

}  // namespace lanewise::cli
