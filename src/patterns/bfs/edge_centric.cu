// A thread for each arc: it labels the target, if that is unreached and the origin is in the last level.
// All threads have the same work, so hubs hold nothing up. But every level reads every arc, which is ruinous where
// there are thousands of levels. frontier.cu reads each arc once.
#include "patterns/bfs/teaching.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

/// A graph holds its arcs as CSR, and this rung needs COO. The origin is the last vertex whose arcs start no later.
__global__ void find_origins(problem job, std::int32_t* origins) {
  const std::int64_t arc = thread_in_grid();
  if (arc >= job.arcs) return;
  std::int32_t low = 0;
  std::int32_t high = job.vertices;
  while (high - low > 1) {
    const std::int32_t middle = low + (high - low) / 2;
    if (job.outgoing.offsets[middle] <= arc) {
      low = middle;
    } else {
      high = middle;
    }
  }
  origins[arc] = low;
}

__global__ void follow_arc(problem job, const std::int32_t* origins, std::int32_t level, deepest_level deepest) {
  const std::int64_t arc = thread_in_grid();
  if (arc >= job.arcs) return;
  const std::int32_t origin = origins[arc];
  if (contended(job.distances[origin]) != level - 1) return;
  const std::int32_t target = job.outgoing.neighbours[arc];
  if (contended(job.distances[target]) != unreached) return;
  label(job, target, level, origin);
  deepest.reach(level);
}

void solve(call& run, const problem& job) {
  std::int32_t* const origins = run.scratch<std::int32_t>(job.arcs);
  launch(run, find_origins, a_thread_each(job, job.arcs), job, origins);
  for_each_level(run, job, [&](std::int32_t level, deepest_level deepest) {
    launch(run, follow_arc, a_thread_each(job, job.arcs), job, origins, level, deepest);
  });
}

}  // namespace

extern const variant<problem> edge_centric{
    .name = "edge_centric",
    .idea = "A thread for each edge labels its target, if its origin is in the last level.",
    .improves_on = "vertex_pull",
    .takes_block_size = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
