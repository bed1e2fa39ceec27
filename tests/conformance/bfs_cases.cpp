#include "conformance/bfs_cases.hpp"

#include <map>
#include <numeric>

#include "harness/memory.hpp"
#include "runtime/message.hpp"
#include "workloads/check_bfs.hpp"
#include "workloads/searches.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

workloads::edge_list as_edge_list(int vertices, const edge_pairs& edges) {
  workloads::edge_list result(vertices, std::ssize(edges));
  std::int32_t* source = result.sources.items<std::int32_t>().data();
  std::int32_t* target = result.targets.items<std::int32_t>().data();
  for (const auto& [from, to] : edges) {
    *source++ = from;
    *target++ = to;
  }
  return result;
}

}  // namespace

struct test_graph::state {
  bool undirected;
  std::function<workloads::edge_list()> edges;
  std::map<device_kind, graph> built{};
};

test_graph::test_graph(std::string label, std::int64_t vertex_count, bool undirected,
                       std::function<workloads::edge_list()> edges)
    : name((undirected ? "undirected " : "directed ") + std::move(label)),
      vertices(vertex_count),
      state_(std::make_shared<state>(state{undirected, std::move(edges)})) {}

// Building on the CPU leaves the device's scratch alone, which the contracts measure.
const graph& test_graph::on(device_kind device) const {
  if (const auto found = state_->built.find(device); found != state_->built.end()) return found->second;
  const auto build = [&] {
    if (device != device_kind::cpu) return workloads::copy_graph(on(device_kind::cpu), shared_context(device));
    const workloads::edge_list edges = state_->edges();
    return graph::from_edges(context::cpu(), vertices, edges.sources.view(), edges.targets.view(),
                             {state_->undirected});
  };
  return state_->built.emplace(device, build()).first->second;
}

test_graph listed_graph(const std::string& name, int vertices, const edge_pairs& edges, bool undirected) {
  return {name, vertices, undirected, [=] { return as_edge_list(vertices, edges); }};
}

test_graph rmat(int scale, int edge_factor, bool undirected, bool scrambled) {
  return {message(scrambled ? "scrambled " : "", "rmat ", scale, " x ", edge_factor), 1 << scale, undirected,
          [=] { return workloads::rmat_graph({.scale = scale, .edge_factor = edge_factor, .scrambled = scrambled}); }};
}

test_graph small_world(int vertices, int edge_factor, bool undirected) {
  return {message("small world x ", edge_factor), vertices, undirected,
          [=] { return workloads::small_world_graph({.vertices = vertices, .edge_factor = edge_factor}); }};
}

test_graph grid(int rows, int columns, bool undirected) {
  return {message("grid ", rows, " x ", columns), rows * columns, undirected,
          [=] { return workloads::grid_graph(rows, columns); }};
}

test_graph layers(const std::vector<int>& widths, int fan, bool undirected) {
  std::string name = "layers";
  for (const int width : widths) name += message(' ', width);
  const int outsider = std::reduce(widths.begin(), widths.end(), 1);
  return {message(name, " fan ", fan), outsider + 1, undirected, [=] {
            edge_pairs edges;
            int first_before = 0;
            int width_before = 1;
            for (const int width : widths) {
              const int first = first_before + width_before;
              const int arcs = std::min(fan, width_before);
              for (int arc = 0; arc < width * arcs; ++arc) {
                edges.emplace_back(first_before + arc % width_before, first + arc / arcs);
              }
              if (!undirected) edges.emplace_back(outsider, first);
              first_before = first;
              width_before = width;
            }
            return as_edge_list(outsider + 1, edges);
          }};
}

trial trial_of(const bfs_case& job) {
  const auto source = [job, drawn = std::make_shared<std::int64_t>(job.source)] {
    if (*drawn == drawn_source) *drawn = workloads::typical_source(job.network.on(device_kind::cpu), 1);
    return *drawn;
  };
  const auto parents_at = [wanted = job.parents](const call_site& at) { return wanted ? at.arrays[1] : any_view(); };
  const auto options_at = [=](const call_site& at) { return at.complete(bfs_options{.parents = parents_at(at)}); };
  const auto graph_at = [job](const call_site& at) { return job.network.on(at.ctx.device().kind); };
  trial result{.title = message("bfs of ", job.network.name, " from ",
                                job.source == drawn_source ? "a drawn vertex" : std::to_string(job.source)),
               .operands = {{"distances", dtype::i32, {job.network.vertices}, at_offset(job.offset)}},
               .repeatable = false,
               .call = [=](const call_site& at) { bfs(at.ctx, graph_at(at), source(), at.arrays[0], options_at(at)); },
               .workspace_bytes =
                   [=](const call_site& at) {
                     return bfs_workspace_bytes(at.ctx, graph_at(at), source(), at.arrays[0], options_at(at));
                   },
               .inspections = {[=](const call_site& at) {
                 return workloads::check_bfs(graph_at(at), source(), at.arrays[0], parents_at(at)).fault;
               }}};
  if (job.parents) {
    result.operands.push_back({"parents", dtype::i32, {job.network.vertices}, at_offset(3 * job.offset % 16)});
  }
  return result;
}

std::vector<trial> bfs_samples() {
  const bfs_case cases[] = {{rmat(8, 4, true), drawn_source},
                            {grid(3, 5, false), 1, false, 1},
                            {layers({3, 700, 2}, 2, false), 0, true, 3},
                            {rmat(16, 8, true), drawn_source},
                            {small_world(70'001, 3, false), 70'000},
                            {grid(250, 260, true), 7, false}};
  std::vector<trial> samples;
  for (const bfs_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
