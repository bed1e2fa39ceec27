// A graph is the pattern of a square CSR matrix, so `convert_sparse` makes its lists.
#include <lanewise/error.hpp>
#include <lanewise/graph.hpp>

#include <algorithm>
#include <iterator>

#include "patterns/convert_sparse/api.hpp"
#include "patterns/sparse/checks.hpp"
#include "patterns/sparse/storage.hpp"
#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns {
namespace {

void check_vertices(const context& ctx, const char* operation, std::int64_t vertices, const graph_options& options) {
  if (vertices < 0 || vertices > max_vertices) {
    throw value_error(message(operation, ": there are ", vertices, " vertices; a graph has 0 to ", max_vertices));
  }
  check_room(ctx, operation, (options.undirected ? 8.0 : 16.0) * static_cast<double>(vertices + 1),
             message("a graph of ", vertices, " vertices"), "number the vertices without gaps");
}

graph graph_of(const context& ctx, const char* operation, const sparse_form& edges, bool in_order,
               const graph_options& options) {
  detail::graph_storage storage{.owner = ctx, .vertices = edges.rows, .undirected = options.undirected};
  const auto make_lists = [&](bool transpose) -> adjacency {
    convert_sparse::result made{{ctx, {sparse_format::csr, edges.value_type, dtype::i32, edges.rows, edges.rows}}};
    convert_sparse::solve({.operation = operation,
                           .in = edges,
                           .in_order = in_order,
                           .transpose = transpose,
                           .as_graph = true,
                           .mirror = options.undirected,
                           .out = &made},
                          "tuned");
    const sparse_form& lists = made.form;
    storage.edges = options.undirected ? (lists.entries + made.loops) / 2 : lists.entries;
    std::ranges::move(made.owned, std::back_inserter(storage.owned));
    return {{static_cast<const std::int64_t*>(lists.offsets), lists.rows + 1},
            {static_cast<const std::int32_t*>(lists.column_indices), lists.entries}};
  };
  storage.outgoing = make_lists(false);
  storage.incoming = options.undirected ? storage.outgoing : make_lists(true);
  ctx.synchronize();
  return graph(std::make_shared<detail::graph_storage>(std::move(storage)));
}

}  // namespace
}  // namespace lanewise::patterns

namespace lanewise {

graph graph::from_edges(const context& ctx, std::int64_t vertices, const any_const_view& sources,
                        const any_const_view& targets, const graph_options& options) {
  constexpr const char* operation = "from_edges";
  patterns::check_index_vectors(operation, {"sources", sources}, {"targets", targets});
  detail::check_size(operation, {"targets", targets}, sources.size(), "one for each source");
  ctx.backend().refuse_capture(operation);
  patterns::check_vertices(ctx, operation, vertices, options);

  std::vector<array> copies;
  const auto on_device = [&](const char* name, any_const_view ends) {
    if (ends.size() > 0 && ctx.backend().foreign_memory(ends.data()) != nullptr) {
      ends = copies.emplace_back(patterns::copy_onto(ctx, ends)).view();
    }
    detail::check_input(ctx, operation, {name, ends});
    patterns::check_indices(ctx, operation, name, ends, vertices, "vertices");
    return ends.data();
  };
  const patterns::sparse_form edges{.format = sparse_format::coo,
                                    .index_type = sources.type(),
                                    .rows = vertices,
                                    .columns = vertices,
                                    .entries = sources.size(),
                                    .listed = sources.size(),
                                    .row_indices = on_device("sources", sources),
                                    .column_indices = on_device("targets", targets)};
  return patterns::graph_of(ctx, operation, edges, false, options);
}

graph graph::from_matrix(const context& ctx, const sparse_matrix& matrix, const graph_options& options) {
  constexpr const char* operation = "from_matrix";
  const detail::sparse_storage& held = matrix.storage();
  detail::check_same_device(ctx, operation, "matrix", held.owner);
  if (matrix.rows() != matrix.columns()) {
    throw value_error(detail::message(operation, ": matrix has ", matrix.rows(), " rows and ", matrix.columns(),
                                      " columns; that of a graph is square"));
  }
  ctx.backend().refuse_capture(operation);
  patterns::check_vertices(ctx, operation, matrix.rows(), options);
  return patterns::graph_of(ctx, operation, held.form, held.in_order, options);
}

std::int64_t graph::vertices() const noexcept { return storage_->vertices; }
std::int64_t graph::edges() const noexcept { return storage_->edges; }
bool graph::undirected() const noexcept { return storage_->undirected; }
adjacency graph::outgoing() const noexcept { return storage_->outgoing; }
adjacency graph::incoming() const noexcept { return storage_->incoming; }

}  // namespace lanewise
