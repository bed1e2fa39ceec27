// Three phases, in three_phase.cuh: each thread scans a run of `tile` items serially, the block scans the runs' totals,
// and each run adds what came before it. Most additions are now in the serial phases, where no thread idles or waits.
// It is still one block, so it ends where shared memory does. hierarchical.cu goes on from there.
#include "patterns/scan/three_phase.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void three_phase_scan(const In* in, Sum* out, std::int64_t size, unsigned tile, bool exclusive) {
  Sum* section = dynamic_shared<Sum>();
  scan_section(in, size, 0, tile, section);
  __syncthreads();  // Stores coalesce, so this thread stores items of other threads' runs.
  store_section(out, size, 0, tile, section, empty_sum<Sum>(exclusive), exclusive);
}

/// What the caller leaves open grows until the section holds every item.
section_shape shape_for(const problem& job) {
  const int threads = job.rung.tile > 0 ? threads_to_hold(job, job.rung.tile) : block_size_or(job.rung, 128);
  return {threads, tile_or(job.rung, clamped<std::int64_t>(divide_up(size_in(job), threads), 1, 1 << 20))};
}

const char* declines(const device_limits& limits, const problem& job) {
  const section_shape shape = shape_for(job);
  return unmet(
      job,
      requirement{fits_shared_memory(limits, size_in(job), size_of(job.out_type)),
                  "it is one block, so it takes as many items as fit in shared memory, which holds at least 8,000"},
      shape.fits(limits, job),
      requirement{size_in(job) <= shape.length(), "it is one block, so it takes at most block size times tile items"});
}

void solve(call& run, const problem& job) {
  const section_shape shape = shape_for(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    launch(run, three_phase_scan<In, Sum>, shape.covering<Sum>(size_in(job)), in, out, size_in(job), shape.tile,
           job.exclusive);
  });
}

}  // namespace

extern const variant<problem> three_phase{
    .name = "three_phase",
    .idea = "Each thread scans a run serially, and only the runs' totals go through a tree.",
    .improves_on = "brent_kung",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
