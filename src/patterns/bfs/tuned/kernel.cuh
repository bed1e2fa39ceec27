// The one kernel of the tuned search: it takes steps until no frontier is left, with a barrier of the grid after each.
#pragma once

#include "patterns/bfs/tuned/local.cuh"
#include "patterns/bfs/tuned/pull.cuh"
#include "patterns/bfs/tuned/push.cuh"
#include "patterns/bfs/tuned/together.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// Level 0: only the source is reached.
template <class Policy>
__device__ std::int64_t start(const search& all, const plan& now) {
  const problem& job = all.job;
  std::int64_t arcs = 0;
  if (warp_in_grid() == 0) {
    arcs = enqueue<Policy>(all, now, {lane_index() == 0 ? arcs_of(job.outgoing, job.source) : arc_range{}});
  }
  const unsigned first = blockIdx.x * Policy::threads + threadIdx.x;
  const unsigned stride = gridDim.x * Policy::threads;
  for (unsigned index = first; index < static_cast<unsigned>(job.vertices); index += stride) {
    const auto vertex = static_cast<std::int32_t>(index);
    record(job, vertex, vertex == job.source ? 0 : unreached, vertex == job.source ? vertex : unreached);
  }
  for (unsigned word = first; word < static_cast<unsigned>(all.words); word += stride) {
    // The bits past the last vertex count as reached, so that a pull passes them by.
    const unsigned past_end = word == word_of(job.vertices) ? ~(bit_of(job.vertices) - 1) : 0;
    all.bitmap(0)[word] = past_end | (word == word_of(job.source) ? bit_of(job.source) : 0);
  }
  return arcs;
}

__device__ inline std::int64_t sum_in_first_lane(std::int64_t value) {
  if (!__any_sync(all_lanes, value != 0)) return 0;
  return warp_fold(value, [](std::int64_t a, std::int64_t b) { return a + b; });
}

__device__ inline void clear(tally& counts) {
  counts.pieces = counts.arcs = counts.reports[0] = counts.reports[1] = 0;
  counts.local_levels = 0;
}

/// Adds up the new frontier's `arcs`, waits for all blocks, and makes the next plan.
template <class Policy>
__device__ void finish_step(const search& all, plan& now, std::int64_t arcs) {
  constexpr int warps = Policy::threads / warp_size;
  __shared__ std::int64_t warp_arcs[warps];
  arcs = sum_in_first_lane(arcs);
  if (lane_index() == 0) warp_arcs[warp_index()] = arcs;
  __syncthreads();  // The block has finished the step.
  if (warp_index() == 0) arcs = sum_in_first_lane(lane_index() < warps ? warp_arcs[lane_index()] : 0);
  if (threadIdx.x == 0) {
    tally& counts = all.meeting->tallies[now.tally_in_use];
    if (arcs > 0) atomicAdd(&counts.arcs, static_cast<counter>(arcs));
    if (blockIdx.x == 0) clear(all.meeting->tallies[(now.tally_in_use + 1) % tallies_in_turn]);
    wait_for_grid(&all.meeting->arrivals, now.steps);
    now = plan_after<Policy>(now, counts, all.job);
    if (blockIdx.x == 0) Policy::observe(now.next, now.team);
  }
  __syncthreads();  // So has the grid, and the plan is made.
}

template <class Policy>
__global__ void __launch_bounds__(Policy::threads, 1) search_all_levels(const search all) {
  __shared__ plan now;
  __shared__ union {
    local_frontiers<Policy> local;
    pull_tile<Policy> tiles[Policy::threads / warp_size];
  } room;

  if (threadIdx.x == 0) {
    now = plan{};
    now.unexplored = all.job.arcs;
    if (blockIdx.x == 0) Policy::observe(now.next, now.team);
  }
  __syncthreads();  // The first plan is made.
  while (now.next != step::done) {
    std::int64_t arcs = 0;
    switch (now.next) {
      case step::start: arcs = start<Policy>(all, now); break;
      case step::push: arcs = push<Policy>(all, now); break;
      case step::push_locally: arcs = push_locally(all, now, room.local); break;
      case step::pull: arcs = pull(all, now, room.tiles[warp_index()]); break;
      case step::pull_hubs: arcs = pull_hubs<Policy>(all, now); break;
      case step::collect: arcs = collect<Policy>(all, now); break;
      case step::done: break;
    }
    finish_step<Policy>(all, now, arcs);
  }

  // The last block to leave puts the zeros back.
  if (threadIdx.x == 0 && arrive_last(&all.meeting->departures, gridDim.x)) {
    all.meeting->arrivals = 0;
    for (tally& counts : all.meeting->tallies) clear(counts);
  }
}

template <class Policy>
void search_in_one_kernel(call& run, const problem& job) {
  const std::int64_t words = divide_up(std::int64_t{job.vertices}, word_bits);
  // A vertex is queued once at most, and only its last piece is short.
  const std::int64_t most_pieces = smaller<std::int64_t>(job.vertices, job.arcs) + job.arcs / Policy::piece_arcs;
  const search all{.job = job,
                   .words = static_cast<int>(words),
                   .bitmaps = run.scratch<unsigned>(2 * words),
                   .queue = run.scratch<arc_range>(most_pieces),
                   .meeting = run.zeroed_scratch<meeting_place>(1)};
  // One block fits on each processor, whatever the GPU.
  const std::int64_t blocks =
      smaller<std::int64_t>(divide_up(job.vertices + job.arcs, Policy::work_per_block), run.limits().processors);
  launch_together(run, search_all_levels<Policy>, static_cast<int>(blocks), Policy::threads, all);
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
