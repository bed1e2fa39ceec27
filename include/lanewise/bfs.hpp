// Breadth-first search: the fewest edges from one vertex to each of the others. See docs/bfs.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/graph.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise {

struct bfs_options {
  /// Gets the vertex before each on a shortest path: the source for itself, and -1 where there is no path. Among equal
  /// choices, it may vary from run to run. It is like `distances`, and does not overlap it.
  any_view parents{};
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// `distances` is a dense i32 array with an item for each vertex, and gets -1 where there is no path. The tuned variant
/// does not wait. The rungs below it wait after each level, so a CUDA graph cannot capture them.
void bfs(const context& ctx, const graph& network, std::int64_t source, const any_view& distances,
         const bfs_options& options = {});

/// The `.workspace` that the same call to `bfs` needs.
std::size_t bfs_workspace_bytes(const context& ctx, const graph& network, std::int64_t source,
                                const any_view& distances, const bfs_options& options = {});

}  // namespace lanewise
