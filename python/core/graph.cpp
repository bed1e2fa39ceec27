// Graphs, and breadth-first search.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <lanewise/bfs.hpp>
#include <lanewise/graph.hpp>

#include "running.hpp"

namespace lanewise::python {

void bind_graph(nb::module_& module) {
  module.attr("MAX_VERTICES") = max_vertices;

  nb::class_<graph>(module, "Network")
      .def_prop_ro("vertices", &graph::vertices)
      .def_prop_ro("edges", &graph::edges)
      .def_prop_ro("undirected", &graph::undirected)
      // The offsets and the neighbours. They last as long as the graph.
      .def("outgoing", [](const graph& network, const place& where) {
        const adjacency lists = network.outgoing();
        return std::pair(operand_of(lists.offsets, where), operand_of(lists.neighbours, where));
      });

  module.def("network_of_edges", [](const place& where, std::int64_t vertices, const operand& sources,
                                    const operand& targets, bool undirected) {
    return run_in_steps(where, [&](const context& ctx, const without_gil& /*unlocked*/) {
      return graph::from_edges(ctx, vertices, sources.items, targets.items, {.undirected = undirected});
    });
  });

  module.def("network_of_matrix", [](const place& where, const sparse_matrix& matrix, bool undirected) {
    return run_in_steps(where, [&](const context& ctx, const without_gil& /*unlocked*/) {
      return graph::from_matrix(ctx, matrix, {.undirected = undirected});
    });
  });

  module.def("bfs", [](const graph& network, std::int64_t source, const operand& distances,
                       std::optional<const operand*> parents, const rung& chosen, const lender& lend) {
    const auto options = with_rung(bfs_options{.parents = parents ? (*parents)->items : any_view()}, chosen);
    run_beside(distances, lend, [&](const context& ctx) { bfs(ctx, network, source, distances.items, options); });
  });
}

}  // namespace lanewise::python
