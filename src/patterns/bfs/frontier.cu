// Frontier push: a thread for each vertex in the list of the last level. It claims the targets of its arcs with an
// atomic, so that each joins the next list once. The whole search now reads each arc once. But every append goes
// through one counter in global memory. private_frontier.cu gives each block its own.
#include "patterns/bfs/frontier.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

void solve(call& run, const problem& job) {
  const frontier_list list{run.scratch<std::int32_t>(job.vertices), run.scratch<std::int32_t>(1)};
  if (run.sizing()) return;
  launch(run, start_search<frontier_list>, a_thread_each(job, job.vertices), job, list);
  for (frontier_span last; last.size() > 0; last = last.followed_up_to(read_back(run, list.size))) {
    launch(run, push_from_frontier<frontier_list>, a_thread_each(job, last.size()), job, list, last);
  }
}

}  // namespace

extern const variant<problem> frontier{
    .name = "frontier",
    .idea = "A thread for each vertex of the last level claims its neighbours, and lists them.",
    .improves_on = "edge_centric",
    .takes_block_size = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
