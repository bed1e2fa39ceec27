#include "workloads/check_bfs.hpp"

#include <algorithm>

#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;

/// What is wrong with the vertex's parent, or nothing.
std::string parent_fault(const adjacency& outgoing, std::span<const std::int32_t> distances, std::int32_t vertex,
                         std::int32_t parent) {
  const std::int32_t distance = distances[vertex];
  if (distance < 0) return parent == -1 ? "" : "but should be -1, since no path leads there";
  if (distance == 0) return parent == vertex ? "" : "but the source is its own parent";
  if (parent < 0 || parent >= std::ssize(distances))
    return message("but should be a vertex at distance ", distance - 1);
  if (distances[parent] != distance - 1) {
    return message("which is at distance ", distances[parent], " and not ", distance - 1);
  }
  const std::int32_t* const neighbours = outgoing.neighbours.data();
  const std::int64_t* const offsets = outgoing.offsets.data();
  const bool joined = std::binary_search(neighbours + offsets[parent], neighbours + offsets[parent + 1], vertex);
  return joined ? "" : "which has no edge to that vertex";
}

}  // namespace

verdict check_bfs(const graph& network, std::int64_t source, const any_const_view& distances,
                  const any_const_view& parents) {
  array expected(serial_context(), dtype::i32, {network.vertices()});
  bfs(serial_context(), network, source, expected.view(), {.variant = "reference"});

  const dense_items found(distances);
  findings in_distances("distances");
  for_pieces(expected.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    in_distances.compare(found.part(first, count), items_of(expected).part(first, count), first);
  });
  if (!in_distances.result().passed || !parents.given()) return in_distances.result();

  const dense_items found_parents(parents);
  const auto* const parent_of = reinterpret_cast<const std::int32_t*>(found_parents.data);
  const adjacency outgoing = network.outgoing();
  findings in_parents("parents");
  for_pieces(expected.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    for (auto vertex = static_cast<std::int32_t>(first); vertex < first + count; ++vertex) {
      const std::string fault = parent_fault(outgoing, expected.items<std::int32_t>(), vertex, parent_of[vertex]);
      if (!fault.empty())
        return in_parents.fail(vertex, message("parents[", vertex, "] is ", parent_of[vertex], ", ", fault));
    }
  });
  return in_parents.result();
}

}  // namespace lanewise::workloads
