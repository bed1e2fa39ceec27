// Pull: a thread for each vertex. If its vertex is unreached, it looks along the arcs that lead to it for one from the
// last level, and stops at the first. Once the levels are large, that skips most arcs. While they are small, nearly
// every thread walks all its arcs in vain, and a hub still holds up its warp. edge_centric.cu evens out the work.
#include "patterns/bfs/teaching.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

__global__ void pull_to_vertex(problem job, std::int32_t level, deepest_level deepest) {
  const std::int64_t vertex = thread_in_grid();
  if (vertex >= job.vertices || job.distances[vertex] != unreached) return;
  for (const std::int32_t origin : job.incoming.of(vertex)) {
    if (contended(job.distances[origin]) != level - 1) continue;
    label(job, vertex, level, origin);
    deepest.reach(level);
    return;
  }
}

void solve(call& run, const problem& job) {
  for_each_level(run, job, [&](std::int32_t level, deepest_level deepest) {
    launch(run, pull_to_vertex, a_thread_each(job, job.vertices), job, level, deepest);
  });
}

}  // namespace

extern const variant<problem> vertex_pull{
    .name = "vertex_pull",
    .idea = "A thread for each vertex. An unreached one looks for a neighbour in the last level.",
    .improves_on = "vertex_push",
    .takes_block_size = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
