// What the teaching rungs of breadth-first search share. The source has level 0, and launch L = 1, 2, ... labels the
// vertices of level L. The end of a launch is the barrier between levels, and the host waits for it to learn whether
// to go on.
#pragma once

#include "patterns/bfs/problem.hpp"
#include "patterns/bfs/read_back.hpp"
#include "patterns/grid.cuh"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

inline launch_shape a_thread_each(const problem& job, std::int64_t count) {
  const int threads = block_size_or(job.rung, 256);
  return {divide_up(count, threads), threads};
}

/// For a word that other threads may write meanwhile. `volatile` makes each access a whole one, to memory.
__device__ inline volatile std::int32_t& contended(std::int32_t& word) { return word; }

/// Several threads may label one vertex. They all write the same level, and any of their parents is right.
__device__ inline void label(const problem& job, std::int64_t vertex, std::int32_t level, std::int32_t parent) {
  contended(job.distances[vertex]) = level;
  if (job.parents != nullptr) contended(job.parents[vertex]) = parent;
}

/// Labels the vertex if it is unreached. Of all the threads that try, one gets true.
__device__ inline bool claim(const problem& job, std::int32_t vertex, std::int32_t level, std::int32_t parent) {
  if (atomicCAS(&job.distances[vertex], unreached, level) != unreached) return false;
  if (job.parents != nullptr) job.parents[vertex] = parent;
  return true;
}

/// Labels the source alone, and has the rung's record of progress say so.
template <class Progress>
__global__ void start_search(problem job, Progress progress) {
  const std::int64_t vertex = thread_in_grid();
  if (vertex >= job.vertices) return;
  job.distances[vertex] = vertex == job.source ? 0 : unreached;
  if (job.parents != nullptr) job.parents[vertex] = vertex == job.source ? job.source : unreached;
  if (vertex == job.source) progress.start(job);
}

/// The progress of the rungs that keep no list: the last level that has a vertex. Unlike a flag, it needs no clearing.
struct deepest_level {
  std::int32_t* level;

  __device__ void start(const problem& /*job*/) const { *level = 0; }
  __device__ void reach(std::int32_t found) const { contended(*level) = found; }
};

/// Calls `launch_level(level, deepest)` until a level is empty.
template <class Launch>
void for_each_level(call& run, const problem& job, const Launch& launch_level) {
  const deepest_level deepest{run.scratch<std::int32_t>(1)};
  if (run.sizing()) return;
  launch(run, start_search<deepest_level>, a_thread_each(job, job.vertices), job, deepest);
  for (std::int32_t level = 1;; ++level) {
    launch_level(level, deepest);
    if (read_back(run, deepest.level) < level) return;
  }
}

inline const char* rung_declines(const device_limits& /*limits*/, const problem& job) {
  return first_unmet({options_in_range(job.rung)});
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
