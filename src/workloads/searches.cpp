#include "workloads/searches.hpp"

#include <lanewise/bfs.hpp>
#include <lanewise/detail/bits.hpp>

#include <algorithm>

#include "patterns/sparse/storage.hpp"
#include "workloads/random_words.hpp"

namespace lanewise::workloads {
namespace {

std::span<const std::int32_t> neighbours_of(const adjacency& lists, std::int64_t vertex) {
  const std::int64_t* const offsets = lists.offsets.data();
  return {lists.neighbours.data() + offsets[vertex], lists.neighbours.data() + offsets[vertex + 1]};
}

template <class T>
view<const T> copy_into(detail::graph_storage& to, const context& mover, const view<const T>& items) {
  const std::span copied = to.owned.emplace_back(to.owner, dtype_of<T>, shape{items.size()}).template items<T>();
  copy(mover, std::span(items.data(), items.size()), copied);
  return {copied.data(), items.size()};
}

/// The same vertices with each edge turned round. It borrows the lists.
graph reversed(const graph& network) {
  const detail::graph_storage& from = network.storage();
  return graph(std::make_shared<detail::graph_storage>(detail::graph_storage{.owner = from.owner,
                                                                             .vertices = from.vertices,
                                                                             .edges = from.edges,
                                                                             .undirected = from.undirected,
                                                                             .outgoing = from.incoming,
                                                                             .incoming = from.outgoing}));
}

}  // namespace

graph build_graph(const context& ctx, std::int64_t vertices, const any_const_view& sources,
                  const any_const_view& targets, bool undirected) {
  if (ctx.device().kind != device_kind::sim) return graph::from_edges(ctx, vertices, sources, targets, {undirected});
  return copy_graph(graph::from_edges(context::cpu(), vertices, sources, targets, {undirected}), ctx);
}

graph copy_graph(const graph& network, const context& destination) {
  const detail::graph_storage& from = network.storage();
  const context& mover = destination.device().kind == device_kind::cpu ? from.owner : destination;
  if (mover.device().kind == device_kind::cpu) return network;
  const auto to = std::make_shared<detail::graph_storage>(detail::graph_storage{
      .owner = destination, .vertices = from.vertices, .edges = from.edges, .undirected = from.undirected});
  const auto copy_lists = [&](const adjacency& lists) {
    return adjacency{copy_into(*to, mover, lists.offsets), copy_into(*to, mover, lists.neighbours)};
  };
  to->outgoing = copy_lists(from.outgoing);
  to->incoming = from.undirected ? to->outgoing : copy_lists(from.incoming);
  mover.synchronize();
  return graph(to);
}

std::int32_t typical_source(const graph& network, std::uint64_t seed) {
  const adjacency outgoing = network.outgoing();
  std::int32_t hub = 0;
  for (std::int32_t vertex = 1; vertex < network.vertices(); ++vertex) {
    if (neighbours_of(outgoing, vertex).size() > neighbours_of(outgoing, hub).size()) hub = vertex;
  }
  std::vector<std::int32_t> distances_to_hub(network.vertices());
  bfs(context::cpu(), reversed(network), hub, distances_to_hub);
  for (word draw = 0; draw < 64; ++draw) {
    const word vertex = detail::multiply_high(random_word(random_word(1, seed), draw), network.vertices());
    if (distances_to_hub[vertex] >= 0) return static_cast<std::int32_t>(vertex);
  }
  return hub;
}

std::vector<std::int64_t> level_sizes(std::span<const std::int32_t> distances) {
  std::vector<std::int64_t> sizes;
  for (const std::int32_t distance : distances) {
    if (distance < 0) continue;
    if (distance >= std::ssize(sizes)) sizes.resize(distance + std::size_t{1});
    ++sizes[distance];
  }
  return sizes;
}

std::int64_t edges_reached(const graph& network, std::span<const std::int32_t> distances) {
  const adjacency outgoing = network.outgoing();
  const bool undirected = network.undirected();
  std::int64_t edges = 0;
  for (std::int32_t vertex = 0; vertex < std::ssize(distances); ++vertex) {
    if (distances[vertex] < 0) continue;
    const std::span neighbours = neighbours_of(outgoing, vertex);
    // An undirected edge is counted at its lower end.
    edges += neighbours.end() - (undirected ? std::ranges::lower_bound(neighbours, vertex) : neighbours.begin());
  }
  return edges;
}

}  // namespace lanewise::workloads
