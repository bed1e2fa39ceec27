// Push while the frontier is small, and pull once its arcs are a good share of those that are left. A pull lists what
// it labels, so the last, small levels can push again. This skips most arcs of a graph with few levels. But one thread
// still walks all the arcs of a hub, and each level costs a wait. The tuned kernel mends both.
#include "patterns/bfs/direction.hpp"
#include "patterns/bfs/frontier.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

/// A list of frontiers that also adds up the arcs that leave its vertices. The size is in the low half of one word and
/// the arcs in the high half, so one atomic updates both and one copy reads both. The arcs wrap at 2^32, which can cost
/// time but never the answer.
struct weighed_list {
  std::int32_t* vertices;
  counter* totals;
  neighbour_lists outgoing;

  __device__ counter entry_for(std::int32_t vertex) const {
    return static_cast<counter>(outgoing.degree(vertex)) << 32 | 1;
  }

  __device__ void start(const problem& job) const {
    vertices[0] = job.source;
    *totals = entry_for(job.source);
  }

  __device__ void append(std::int32_t vertex) const {
    vertices[static_cast<std::uint32_t>(atomicAdd(totals, entry_for(vertex)))] = vertex;
  }
};

__global__ void pull_and_list(problem job, weighed_list list, std::int32_t level) {
  const std::int64_t vertex = thread_in_grid();
  if (vertex >= job.vertices || job.distances[vertex] != unreached) return;
  for (const std::int32_t origin : job.incoming.of(vertex)) {
    if (contended(job.distances[origin]) != level - 1) continue;
    label(job, vertex, level, origin);
    list.append(static_cast<std::int32_t>(vertex));
    return;
  }
}

void solve(call& run, const problem& job) {
  const weighed_list list{run.scratch<std::int32_t>(job.vertices), run.scratch<counter>(1), job.outgoing};
  if (run.sizing()) return;
  launch(run, start_search<weighed_list>, a_thread_each(job, job.vertices), job, list);
  std::int64_t reached_arcs = 0;
  bool pulls = false;
  for (frontier_span last; last.size() > 0;) {
    if (pulls) {
      launch(run, pull_and_list, a_thread_each(job, job.vertices), job, list, last.next_level);
    } else {
      launch(run, push_from_frontier<weighed_list>, a_thread_each(job, last.size()), job, list, last);
    }
    const counter totals = read_back(run, list.totals);
    // The first of these includes the arcs of the source, which is near enough.
    const auto frontier_arcs = static_cast<std::uint32_t>((totals >> 32) - reached_arcs);
    reached_arcs += frontier_arcs;
    pulls = is_worth_pulling(job, frontier_arcs, job.arcs - reached_arcs);
    last = last.followed_up_to(static_cast<std::int32_t>(totals));
  }
}

}  // namespace

extern const variant<problem> direction_optimized{.name = "direction_optimized",
                                                  .idea = "Push from a small frontier, and pull to a large one.",
                                                  .improves_on = "single_block",
                                                  .takes_block_size = true,
                                                  .declines = rung_declines,
                                                  .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
