// A private frontier: a block collects what it claims in shared memory, then reserves room in the list with one atomic
// and copies its vertices there side by side. The tile is how many it can hold; any more go straight to the list.
// A level still costs a launch and a wait, however small it is. single_block.cu saves those.
#include "patterns/bfs/frontier.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

__global__ void push_into_private_frontier(problem job, frontier_list list, frontier_span frontier, int capacity) {
  std::int32_t* own = dynamic_shared<std::int32_t>();
  __shared__ std::int32_t claimed;
  __shared__ std::int32_t reserved;
  if (threadIdx.x == 0) claimed = 0;
  __syncthreads();  // The count is cleared.

  const std::int64_t index = thread_in_grid();
  if (index < frontier.size()) {
    const std::int32_t vertex = list.vertices[frontier.begin + index];
    for (const std::int32_t target : job.outgoing.of(vertex)) {
      if (!claim(job, target, frontier.next_level, vertex)) continue;
      const std::int32_t place = atomicAdd(&claimed, 1);
      if (place < capacity) {
        own[place] = target;
      } else {
        list.append(target);
      }
    }
  }
  __syncthreads();  // The block has made all its claims.

  const int held = claimed < capacity ? claimed : capacity;
  if (threadIdx.x == 0 && held > 0) reserved = atomicAdd(list.size, held);
  __syncthreads();  // Its room in the list is reserved.

  for (int place = threadIdx.x; place < held; place += blockDim.x) list.vertices[reserved + place] = own[place];
}

void solve(call& run, const problem& job) {
  const frontier_list list{run.scratch<std::int32_t>(job.vertices), run.scratch<std::int32_t>(1)};
  if (run.sizing()) return;
  const int capacity = tile_or(job.rung, 2048);
  launch(run, start_search<frontier_list>, a_thread_each(job, job.vertices), job, list);
  for (frontier_span last; last.size() > 0; last = last.followed_up_to(read_back(run, list.size))) {
    launch_shape grid = a_thread_each(job, last.size());
    grid.shared_bytes = bytes_of<std::int32_t>(capacity);
    launch(run, push_into_private_frontier, grid, job, list, last, capacity);
  }
}

}  // namespace

extern const variant<problem> private_frontier{
    .name = "private_frontier",
    .idea = "Each block collects its part of the next frontier in shared memory.",
    .improves_on = "frontier",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
