// What the blocks of a search share in global memory, and how a vertex is marked as reached.
#pragma once

#include <lanewise/detail/warp.cuh>

#include <cstdint>

#include "patterns/bfs/tuned/policy.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

using counter = unsigned long long;  // The type that atomicAdd takes.

inline constexpr int word_bits = 32;
inline constexpr int line_bytes = 128;

/// Neighbouring arcs of one vertex: all of them, or a piece.
struct alignas(16) arc_range {
  std::int64_t first;
  std::int32_t vertex;
  std::int32_t count;
};

/// What all blocks together did in one step.
struct alignas(line_bytes) tally {
  counter pieces;                          ///< Added to the queue.
  counter arcs;                            ///< Out of the new frontier.
  int local_levels;                        ///< Run after the step's first.
  alignas(line_bytes) counter reports[2];  ///< The barrier of the local levels.
};

/// One is added to, while the last may still be read and the next is cleared.
inline constexpr int tallies_in_turn = 3;

/// Starts and ends as zeros.
struct meeting_place {
  alignas(line_bytes) unsigned arrivals;
  unsigned departures;
  tally tallies[tallies_in_turn];
};

struct search {
  problem job;
  int words;          ///< In a bitmap.
  unsigned* bitmaps;  ///< Two, of the vertices that are reached. A pull reads one and writes the other.
  arc_range* queue;   ///< The frontiers of successive levels, end to end.
  meeting_place* meeting;

  __device__ unsigned* bitmap(int which) const { return bitmaps + which * words; }
};

__device__ inline arc_range arcs_of(const neighbour_lists& lists, std::int32_t vertex) {
  const std::int64_t first = __ldg(lists.offsets + vertex);
  return {first, vertex, static_cast<std::int32_t>(__ldg(lists.offsets + vertex + 1) - first)};
}

__device__ inline unsigned word_of(std::int32_t vertex) { return static_cast<unsigned>(vertex) / word_bits; }
__device__ inline unsigned bit_of(std::int32_t vertex) { return 1U << static_cast<unsigned>(vertex) % word_bits; }

/// True for the one thread that is first to reach the vertex.
__device__ inline bool claim(unsigned* reached, std::int32_t vertex) {
  return (atomicOr(reached + word_of(vertex), bit_of(vertex)) & bit_of(vertex)) == 0;
}

__device__ inline void record(const problem& job, std::int32_t vertex, int level, std::int32_t parent) {
  job.distances[vertex] = level;
  if (job.parents != nullptr) job.parents[vertex] = parent;
}

__device__ inline int lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// Neighbouring numbers are in different blocks, so that a little work is spread over many processors.
__device__ inline int warp_in_grid() { return static_cast<int>(warp_index() * gridDim.x + blockIdx.x); }
__device__ inline int warps_in_grid() { return static_cast<int>(gridDim.x * (blockDim.x / warp_size)); }

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
