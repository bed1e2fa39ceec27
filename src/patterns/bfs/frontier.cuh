// The list of frontiers and the kernel of frontier.cu, which the rungs above it build on.
#pragma once

#include "patterns/bfs/teaching.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// A vertex joins one frontier at most, so one array holds them all, each after the last. Its size only grows, and no
/// level has a counter to clear.
struct frontier_list {
  std::int32_t* vertices;
  std::int32_t* size;

  __device__ void start(const problem& job) const {
    vertices[0] = job.source;
    *size = 1;
  }

  __device__ void append(std::int32_t vertex) const { vertices[atomicAdd(size, 1)] = vertex; }
};

/// Where a frontier is in the list, and the level of the vertices that it leads to.
struct frontier_span {
  std::int32_t begin = 0;
  std::int32_t end = 1;
  std::int32_t next_level = 1;

  LANEWISE_HOST_DEVICE std::int32_t size() const { return end - begin; }

  /// The frontier after this one, once the list has that size.
  frontier_span followed_up_to(std::int32_t list_size) const {
    return {end, list_size, next_level + (list_size > end)};
  }
};

template <class List>
__global__ void push_from_frontier(problem job, List list, frontier_span frontier) {
  const std::int64_t index = thread_in_grid();
  if (index >= frontier.size()) return;
  const std::int32_t vertex = list.vertices[frontier.begin + index];
  for (const std::int32_t target : job.outgoing.of(vertex)) {
    if (claim(job, target, frontier.next_level, vertex)) list.append(target);
  }
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
