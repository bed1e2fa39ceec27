#include "cli/bfs_report.hpp"
#include "cli/command.hpp"
#include "cli/graph_generator.hpp"
#include "cli/graph_input.hpp"
#include "io/numbers.hpp"
#include "io/words.hpp"
#include "workloads/check_bfs.hpp"
#include "workloads/searches.hpp"

namespace lanewise::cli {
namespace {

struct chosen_direction {
  bool undirected;
  std::string_view reason;

  std::string_view name() const { return undirected ? "undirected" : "directed"; }
};

class bfs_command final : public computing_command {
 public:
  bfs_command()
      : computing_command("bfs", "Find each vertex's distance from one, and its parent on the way",
                          "--generate small_world --random 1e5 --source 0 --check --time") {}

  void declare(options& arguments) override {
    arguments.add("--source", "ID", "Where the search starts, as the file writes it (default: the least id)", 1,
                  [this](const options::words& given) {
                    if (io::parse_number(given[0], dtype::u64, &source_id_.emplace())) return;
                    throw usage_error("--source is {}; give a vertex's id, a whole number from 0 up",
                                      io::in_quotes(given[0]));
                  });
    arguments.flag("--directed",
                   "An edge leads from its first vertex to its second (default, unless the file says otherwise)",
                   directed_);
    arguments.flag("--undirected", "An edge leads both ways", undirected_);
    generator_.declare(arguments);
    input_.declare(arguments, flags_);
  }

  void run() override {
    if (directed_ && undirected_) throw usage_error("--directed and --undirected are both given; give one of them");
    generator_.settle(flags_);
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output);

    io::edge_list edges = generated() ? generator_.generate(work, flags_) : input_.read(work, flags_);
    const io::vertex_ids& ids = edges.vertices;
    if (ids.count == 0) io::refuse(input_name(), "has no vertices, so a search has nowhere to start");
    std::int32_t source = source_id_ ? vertex_called(*source_id_, ids) : 0;
    if (file != nullptr) check_ids_fit(*file, ids);
    const chosen_direction direction = direction_for(edges.stated);
    work.note(fmt::format("the graph is taken as {}, {}", direction.name(), direction.reason));

    std::optional<graph> network;
    work.prepare("build", [&] {
      network = workloads::build_graph(work.device(), ids.count, edges.sources, edges.targets, direction.undirected);
    });
    edges.sources = std::vector<std::int32_t>();
    edges.targets = std::vector<std::int32_t>();
    const auto on_host = [&] { return workloads::copy_graph(*network, context::cpu()); };
    if (!source_id_) {
      // Half of an R-MAT graph's vertices have no edge.
      const bool drawn = generated() && generator_.family() == graph_family::rmat;
      if (drawn) source = workloads::typical_source(on_host(), flags_.seed.value_or(1));
      work.note(fmt::format("--source was not given, so it is {}, {}", ids.id_of(source),
                            drawn ? "drawn from the giant component" : "the least id"));
    }

    array distances(context::cpu(), dtype::i32, {ids.count});
    const any_view distances_out = work.output_view(distances);
    array parents(context::cpu(), dtype::i32, {ids.count});
    const bfs_options chosen = flags_.with_rung(bfs_options{.parents = work.output_view(parents)});
    work.compute([&] { bfs(work.device(), *network, source, distances_out, chosen); });
    work.check([&] { return workloads::check_bfs(on_host(), source, distances.view(), parents.view()); });

    const search_result found{ids, source, distances.items<std::int32_t>(), parents.items<std::int32_t>()};
    work.save(file, [&](io::progress* meter) { found.write(*file, meter); });
    const auto describe = [&](json& report) {
      report.set("direction", direction.name());
      report.set("vertices", network->vertices());
      report.set("edges", network->edges());
      found.describe(report);
    };
    work.finish(describe, [&] {
      return fmt::format("{} graph with {}\n{}", direction.name(), io::counted(network->edges(), "edge"),
                         found.summary(work.compute_time()));
    });
  }

 private:
  bool generated() const { return flags_.input.empty(); }
  std::string input_name() const {
    return generated() ? "the generated graph" : flags_.input == "-" ? "stdin" : flags_.input;
  }

  std::int32_t vertex_called(std::uint64_t id, const io::vertex_ids& ids) const {
    if (const std::optional<std::int32_t> vertex = ids.vertex_of(id)) return *vertex;
    io::refuse(input_name(), "has no vertex {}; give --source one of its {}, from {} to {}{}", id,
               io::counted(ids.count, "id"), ids.id_of(0), ids.id_of(ids.count - 1),
               ids.listed.empty() ? "" : " with gaps");
  }

  chosen_direction direction_for(io::direction stated) const {
    if (directed_) return {false, "since --directed is given"};
    if (undirected_) return {true, "since --undirected is given"};
    if (generated()) return {true, "since it is generated; --directed follows edges one way only"};
    if (stated != io::direction::unstated) return {stated == io::direction::undirected, "as the file says"};
    return {false, "since the file does not say; --undirected follows edges both ways"};
  }

  graph_input input_;
  graph_generator generator_;
  std::optional<std::uint64_t> source_id_;
  bool directed_ = false;
  bool undirected_ = false;
};

}  // namespace

std::unique_ptr<computing_command> make_bfs() { return std::make_unique<bfs_command>(); }

}  // namespace lanewise::cli
