// The serial oracle for breadth-first search: a queue.
#include <algorithm>

#include "patterns/bfs/problem.hpp"

namespace lanewise::patterns::bfs {
namespace {

void solve(call& run, const problem& job) {
  std::int32_t* const queue = run.scratch<std::int32_t>(job.vertices);
  if (run.sizing()) return;
  std::fill_n(job.distances, job.vertices, unreached);
  if (job.parents != nullptr) std::fill_n(job.parents, job.vertices, unreached);

  std::int32_t tail = 0;
  const auto reach = [&](std::int32_t vertex, std::int32_t distance, std::int32_t parent) {
    job.distances[vertex] = distance;
    if (job.parents != nullptr) job.parents[vertex] = parent;
    queue[tail++] = vertex;
  };
  reach(job.source, 0, job.source);
  for (std::int32_t head = 0; head < tail; ++head) {
    const std::int32_t vertex = queue[head];
    for (const std::int32_t neighbour : job.outgoing.of(vertex)) {
      if (job.distances[neighbour] == unreached) reach(neighbour, job.distances[vertex] + 1, vertex);
    }
  }
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread takes vertices from a queue, and adds their neighbours.", .run = solve};

}  // namespace lanewise::patterns::bfs
