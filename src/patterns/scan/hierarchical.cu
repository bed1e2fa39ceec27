// Hierarchical: every block scans a section and records its total; the totals are scanned the same way, to any depth;
// and every section is raised by the total before it. Any size now works, on the whole GPU. But each item is read and
// written twice, which halves the speed that memory allows. domino.cu does it in one pass.
#include "patterns/scan/three_phase.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class In, class Sum>
__global__ void scan_sections(const In* in, Sum* out, std::int64_t size, unsigned tile, bool exclusive, Sum* totals) {
  Sum* section = dynamic_shared<Sum>();
  const Sum total = scan_section(in, size, blockIdx.x, tile, section);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
  __syncthreads();  // Stores coalesce, so this thread stores items of other threads' runs.
  store_section(out, size, blockIdx.x, tile, section, empty_sum<Sum>(exclusive), exclusive);
}

/// The first section needs nothing, so block b raises section b + 1.
template <class Sum>
__global__ void raise_sections(Sum* out, std::int64_t size, std::int64_t length, const Sum* scanned_totals) {
  const Sum carry = scanned_totals[blockIdx.x];
  const std::int64_t first = length * (blockIdx.x + 1);
  const std::int64_t end = smaller(first + length, size);
  for (std::int64_t i = first + threadIdx.x; i < end; i += blockDim.x) out[i] += carry;
}

template <class In, class Sum>
void scan_level(call& run, const section_shape& shape, const In* in, Sum* out, std::int64_t size, bool exclusive) {
  const launch_shape grid = shape.covering<Sum>(size);
  Sum* totals = run.scratch<Sum>(grid.blocks);
  launch(run, scan_sections<In, Sum>, grid, in, out, size, shape.tile, exclusive, totals);
  if (grid.blocks == 1) return;
  scan_level<Sum, Sum>(run, shape, totals, totals, grid.blocks, false);
  launch(run, raise_sections<Sum>, {grid.blocks - 1, shape.threads}, out, size, shape.length(), totals);
}

const char* declines(const device_limits& limits, const problem& job) {
  const section_shape shape = sections_of(job);
  return unmet(
      job, shape.fits(limits, job),
      requirement{shape.length() >= 2, "it takes a block size times tile of 2 or more, so that each level is smaller"});
}

void solve(call& run, const problem& job) {
  with_arrays(run, job, [&](const auto* in, auto* out) {
    scan_level(run, sections_of(job), in, out, size_in(job), job.exclusive);
  });
}

}  // namespace

extern const variant<problem> hierarchical{
    .name = "hierarchical",
    .idea = "Scans each section, then the sections' totals in the same way, and adds those back.",
    .improves_on = "three_phase",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
