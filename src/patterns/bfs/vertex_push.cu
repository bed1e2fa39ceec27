// Push: a thread for each vertex. If its vertex is in the last level, it labels the unreached targets of its arcs.
// Every level looks at every vertex, though few have work. And one thread walks all the arcs of a hub, most of which
// lead to vertices that are labelled already. vertex_pull.cu stops such walks early.
#include "patterns/bfs/teaching.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

__global__ void push_from_vertex(problem job, std::int32_t level, deepest_level deepest) {
  const std::int64_t vertex = thread_in_grid();
  if (vertex >= job.vertices || contended(job.distances[vertex]) != level - 1) return;
  bool labelled = false;
  for (const std::int32_t target : job.outgoing.of(vertex)) {
    if (contended(job.distances[target]) != unreached) continue;
    label(job, target, level, static_cast<std::int32_t>(vertex));
    labelled = true;
  }
  if (labelled) deepest.reach(level);
}

void solve(call& run, const problem& job) {
  for_each_level(run, job, [&](std::int32_t level, deepest_level deepest) {
    launch(run, push_from_vertex, a_thread_each(job, job.vertices), job, level, deepest);
  });
}

}  // namespace

extern const variant<problem> vertex_push{
    .name = "vertex_push",
    .idea = "A thread for each vertex. One in the last level labels its neighbours.",
    .takes_block_size = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
