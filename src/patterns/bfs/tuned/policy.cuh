// The sizes and thresholds of the tuned search.
#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/bfs/problem.hpp"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// What the grid does between two of its barriers.
enum class step { start, push, push_locally, pull, pull_hubs, collect, done };

struct search_policy {
  static constexpr int threads = 1024;
  static constexpr int work_per_block = 4096;  ///< Vertices and arcs. A small graph gets few blocks.

  // Pushing.
  static constexpr int piece_arcs = 128;   ///< The longest piece in the queue: a multiple of the warp's size.
  static constexpr int arcs_per_lane = 4;  ///< In flight at once.

  // Pulling.
  static constexpr int pull_gain = 15;      ///< Beamer's alpha: an arc to push costs as much as so many left to a pull.
  static constexpr int tile_words = 8;      ///< A warp takes the vertices of this many words of the bitmap.
  static constexpr int tries_per_lane = 8;  ///< Neighbours that a lane loads at once,
  static constexpr int probes_at_once = 4;  ///< and looks up in the bitmap before it sees whether to go on.
  static constexpr int hub_tries = 1024;    ///< A warp that has tried so many of a vertex's arcs queues the rest.

  // Pushing locally.
  static constexpr int local_arcs = 4;           ///< The longest piece in shared memory, and the threads that it takes.
  static constexpr int local_pieces = 1500;      ///< A block has room for two levels of so many.
  static constexpr int most_local_degree = 128;  ///< A vertex with more arcs goes to the queue.
  static constexpr int steady_ratio = 3;         ///< A frontier that changes faster would not stay for long.
  static constexpr int lone_arcs = 192;   ///< A frontier with no more goes to one block, which waits for no other.
  static constexpr int member_arcs = 64;  ///< A larger one gets a block for each so many, while there are blocks.
  static constexpr int most_member_arcs = 3500;  ///< With more for each block, it stays in the queue.
  static constexpr int crowded_pieces = 112;     ///< A block with more asks for the frontier to be shared out again.

  /// One thread calls it before each step, so that a test can tell which steps a search took.
  __device__ static void observe(step /*next*/, int /*team*/) {}
};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
