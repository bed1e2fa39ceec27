#include <lanewise/bfs.hpp>
#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include "patterns/bfs/problem.hpp"
#include "patterns/sparse/storage.hpp"
#include "runtime/backend.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::bfs {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "bfs";

void check_labels(const context& ctx, const char* name, const any_view& labels, const graph_storage& network,
                  const bfs_options& options) {
  if (labels.type() != dtype::i32) {
    throw type_error(message(operation, ": ", name, " is ", labels.type(), "; it must be i32"));
  }
  const argument array(name, labels);
  check_size(operation, array, network.vertices, "one for each vertex");
  check_output(ctx, operation, array);
  check_dense(operation, array);
  check_workspace(operation, options.workspace, {array});
}

neighbour_lists lists_of(const adjacency& side) { return {side.offsets.data(), side.neighbours.data()}; }

plan<problem> planned(const context& ctx, const graph_storage& network, std::int64_t source, const any_view& distances,
                      const bfs_options& options) {
  check_same_device(ctx, operation, "the graph", network.owner);
  if (network.vertices == 0) throw value_error(message(operation, ": source is ", source, "; the graph is empty"));
  if (source < 0 || source >= network.vertices) {
    throw value_error(
        message(operation, ": source is ", source, "; the graph's vertices are 0 to ", network.vertices - 1));
  }
  check_labels(ctx, "distances", distances, network, options);
  if (options.parents.given()) {
    check_labels(ctx, "parents", options.parents, network, options);
    check_disjoint(operation, {"distances", distances}, {"parents", options.parents});
  }
  const problem job{.vertices = static_cast<std::int32_t>(network.vertices),
                    .arcs = network.outgoing.neighbours.size(),
                    .outgoing = lists_of(network.outgoing),
                    .incoming = lists_of(network.incoming),
                    .source = static_cast<std::int32_t>(source),
                    .distances = static_cast<std::int32_t*>(distances.data()),
                    .parents = static_cast<std::int32_t*>(options.parents.data()),
                    .rung = {options.block_size, options.tile}};
  return {ctx, operation, rungs(), options.variant, job};
}

}  // namespace
}  // namespace lanewise::patterns::bfs

namespace lanewise {

void bfs(const context& ctx, const graph& network, std::int64_t source, const any_view& distances,
         const bfs_options& options) {
  const auto chosen = patterns::bfs::planned(ctx, network.storage(), source, distances, options);
  const bool waits = !options.variant.empty() && options.variant != "tuned";
  if (waits) ctx.backend().refuse_capture("bfs, in any variant but tuned");
  chosen.execute(options.workspace);
}

std::size_t bfs_workspace_bytes(const context& ctx, const graph& network, std::int64_t source,
                                const any_view& distances, const bfs_options& options) {
  return patterns::bfs::planned(ctx, network.storage(), source, distances, options).workspace_bytes();
}

}  // namespace lanewise
