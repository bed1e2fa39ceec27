// Domino: each block scans its section, waits for the running sum from the block before, and passes it on.
// Each item is read once and written once. But the sum visits the blocks one by one, at a round trip to memory each,
// and on a large input that chain is slower than a second pass. look_back.cu breaks it.
#include "patterns/scan/three_phase.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

template <class Sum>
struct chain {
  unsigned* next_number;
  unsigned* ready;  ///< For each section, whether its prefix is written.
  Sum* prefixes;    ///< For each section, the sum up to its end.
};

template <class In, class Sum>
__global__ void domino_scan(const In* in, Sum* out, std::int64_t size, unsigned tile, bool exclusive,
                            chain<Sum> links) {
  Sum* section = dynamic_shared<Sum>();
  __shared__ unsigned number;
  __shared__ Sum carry;

  // Blocks may start in any order. By blockIdx, those that wait could fill the GPU and keep out the one they wait for.
  if (threadIdx.x == 0) number = atomicAdd(links.next_number, 1U);
  __syncthreads();  // The block's number is written.
  const Sum total = scan_section(in, size, number, tile, section);

  if (threadIdx.x == 0) {
    Sum before = empty_sum<Sum>(exclusive);
    if (number > 0) {
      while (atomicAdd(&links.ready[number - 1], 0U) == 0) continue;
      __threadfence();  // The prefix is read after its flag.
      before = links.prefixes[number - 1];
    }
    links.prefixes[number] = before + total;
    __threadfence();  // The prefix is visible before its flag.
    atomicExch(&links.ready[number], 1U);
    carry = before;
  }
  __syncthreads();  // The carry and the whole section are written.
  store_section(out, size, number, tile, section, carry, exclusive);
}

void solve(call& run, const problem& job) {
  const section_shape shape = sections_of(job);
  with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
    const launch_shape grid = shape.covering<Sum>(size_in(job));
    auto* flags = cleared_scratch<unsigned>(run, 1 + grid.blocks);
    const chain<Sum> links{flags, flags + 1, run.scratch<Sum>(grid.blocks)};
    launch(run, domino_scan<In, Sum>, grid, in, out, size_in(job), shape.tile, job.exclusive, links);
  });
}

}  // namespace

extern const variant<problem> domino{
    .name = "domino",
    .idea = "One pass: blocks take numbers as they start, and hand the running sum along.",
    .improves_on = "hierarchical",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = sections_decline,
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
