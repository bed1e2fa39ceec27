// Graphs, as lists of neighbours. See docs/bfs.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/sparse.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <memory>
#include <utility>

namespace lanewise {

namespace detail {
struct graph_storage;
}

inline constexpr std::int64_t max_vertices = INT32_MAX;

struct graph_options {
  bool undirected = false;  ///< Each edge leads both ways.
};

/// The neighbours of vertex v are `neighbours[offsets[v]]` to `neighbours[offsets[v + 1] - 1]`, in rising order.
struct adjacency {
  view<const std::int64_t> offsets{};
  view<const std::int32_t> neighbours{};
};

/// A graph on one device, for use with any context of that device. Copies share it, and it never changes. Vertices
/// count from 0, and there are at most `max_vertices`. An edge that is given twice is kept once, and loops are kept.
class graph {
 public:
  /// Edge e leads from `sources[e]` to `targets[e]`. Both are dense, of one type, i32 or i64, on the host or the
  /// device. Waits, and throws value_error with the position of a vertex that is out of range.
  static graph from_edges(const context& ctx, std::int64_t vertices, const any_const_view& sources,
                          const any_const_view& targets, const graph_options& options = {});

  /// Each stored entry of a square matrix, whatever its value, is an edge from its row to its column. Waits.
  static graph from_matrix(const context& ctx, const sparse_matrix& matrix, const graph_options& options = {});

  std::int64_t vertices() const noexcept;
  std::int64_t edges() const noexcept;  ///< An undirected edge counts once.
  bool undirected() const noexcept;

  /// On the device. In an undirected graph they are the same arrays.
  adjacency outgoing() const noexcept;
  adjacency incoming() const noexcept;

  /// Not public API.
  explicit graph(std::shared_ptr<const detail::graph_storage> storage) : storage_(std::move(storage)) {}
  const detail::graph_storage& storage() const noexcept { return *storage_; }

 private:
  std::shared_ptr<const detail::graph_storage> storage_;
};

}  // namespace lanewise
