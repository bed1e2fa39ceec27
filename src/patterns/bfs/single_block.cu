// One block keeps a small frontier in shared memory and goes from level to level in one launch, with barriers where the
// other rungs wait for the host. The tile is how many vertices it can hold. A frontier that outgrows that moves to the
// list, and the kernel of frontier.cu takes over until one fits again. The large levels still follow every arc, though
// most lead to vertices that are labelled. direction_optimized.cu skips those.
#include <lanewise/detail/ptx.cuh>

#include "patterns/bfs/frontier.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {
namespace {

/// What the host reads, in one copy, after the block has stopped.
struct handover {
  std::int32_t list_size;
  std::int32_t level;  ///< That of the frontier which the block added to the list.
};

__global__ void push_while_small(problem job, std::int32_t* list, frontier_span frontier, int capacity,
                                 handover* stopped) {
  std::int32_t* current = dynamic_shared<std::int32_t>();
  std::int32_t* next = current + capacity;
  std::int32_t* const overflow = list + frontier.end;
  __shared__ std::int32_t claimed;
  std::int32_t size = frontier.size();
  for (int place = threadIdx.x; place < size; place += blockDim.x) current[place] = list[frontier.begin + place];

  std::int32_t level = frontier.next_level;
  for (;; ++level) {
    if (threadIdx.x == 0) claimed = 0;
    __syncthreads();  // The count is cleared.

    for (int index = threadIdx.x; index < size; index += blockDim.x) {
      const std::int32_t vertex = current[index];
      for (const std::int32_t target : job.outgoing.of(vertex)) {
        if (!claim(job, target, level, vertex)) continue;
        const std::int32_t place = atomicAdd(&claimed, 1);
        (place < capacity ? next : overflow)[place] = target;
      }
    }
    __syncthreads();  // The next frontier is complete.

    size = claimed;
    if (size == 0 || size > capacity) break;
    std::int32_t* const spent = current;
    current = next;
    next = spent;
    note_progress();
    __syncthreads();  // Everyone has read the count before it is cleared.
  }

  for (int place = threadIdx.x; place < size && place < capacity; place += blockDim.x) overflow[place] = next[place];
  if (threadIdx.x == 0) *stopped = {frontier.end + size, level};
}

void solve(call& run, const problem& job) {
  handover* const stopped = run.scratch<handover>(1);
  const frontier_list list{run.scratch<std::int32_t>(job.vertices), &stopped->list_size};
  if (run.sizing()) return;
  const int capacity = tile_or(job.rung, 4096);
  const launch_shape one_block{1, block_size_or(job.rung, most_threads), bytes_of<std::int32_t>(2 * capacity)};
  launch(run, start_search<frontier_list>, a_thread_each(job, job.vertices), job, list);
  for (frontier_span last; last.size() > 0;) {
    if (last.size() <= capacity) {
      launch(run, push_while_small, one_block, job, list.vertices, last, capacity, stopped);
      const handover found = read_back(run, stopped);
      last.next_level = found.level;
      last = last.followed_up_to(found.list_size);
    } else {
      launch(run, push_from_frontier<frontier_list>, a_thread_each(job, last.size()), job, list, last);
      last = last.followed_up_to(read_back(run, list.size));
    }
  }
}

}  // namespace

extern const variant<problem> single_block{
    .name = "single_block",
    .idea = "One block runs level after level, for as long as the frontier fits in shared memory.",
    .improves_on = "private_frontier",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = rung_declines,
    .run = solve};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
