// Decoupled look-back: a block publishes its own total at once, and its prefix when it knows it. A later block goes
// back to the nearest prefix and adds the totals between, so it waits for no chain. But one thread looks back, a
// section at a time, while its block idles. The tuned kernel reads many at once, and loads its next tile meanwhile.
#include "patterns/scan/three_phase.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

constexpr unsigned nothing_ready = 0;
constexpr unsigned total_ready = 1;
constexpr unsigned prefix_ready = 2;

template <class Sum>
struct ledger {
  unsigned* next_number;
  unsigned* states;  ///< For each section, what it has published.
  Sum* totals;       ///< For each section, the sum of its own items.
  Sum* prefixes;     ///< For each section, the sum up to its end.
};

template <class Sum>
__device__ void publish(Sum* slot, Sum sum, unsigned* state, unsigned new_state) {
  *slot = sum;
  __threadfence();  // The sum is visible before its state.
  atomicExch(state, new_state);
}

/// The sum of the sections before this one, which is not the first.
template <class Sum>
__device__ Sum sum_before(const ledger<Sum>& book, unsigned number) {
  unsigned nearest = number - 1;
  for (unsigned state = nothing_ready; state != prefix_ready;) {
    state = atomicAdd(&book.states[nearest], 0U);
    if (state == total_ready) --nearest;
  }
  __threadfence();  // The sums are read after their states.

  // Left to right, as the prefixes themselves were added, so floats round alike wherever the search stopped.
  Sum sum = book.prefixes[nearest];
  for (unsigned between = nearest + 1; between < number; ++between) sum += book.totals[between];
  return sum;
}

template <class In, class Sum>
__global__ void look_back_scan(const In* in, Sum* out, std::int64_t size, unsigned tile, bool exclusive,
                               ledger<Sum> book) {
  Sum* section = dynamic_shared<Sum>();
  __shared__ unsigned number;
  __shared__ Sum carry;

  // Numbers go out as blocks start, so a block waits only for blocks that are running.
  if (threadIdx.x == 0) number = atomicAdd(book.next_number, 1U);
  __syncthreads();  // The block's number is written.
  const Sum total = scan_section(in, size, number, tile, section);

  if (threadIdx.x == 0) {
    Sum before = empty_sum<Sum>(exclusive);
    if (number > 0) {  // The first section publishes only a prefix, which ends every search.
      publish(&book.totals[number], total, &book.states[number], total_ready);
      before = sum_before(book, number);
    }
    publish(&book.prefixes[number], before + total, &book.states[number], prefix_ready);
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
    const ledger<Sum> book{flags, flags + 1, run.scratch<Sum>(grid.blocks), run.scratch<Sum>(grid.blocks)};
    launch(run, look_back_scan<In, Sum>, grid, in, out, size_in(job), shape.tile, job.exclusive, book);
  });
}

}  // namespace

extern const variant<problem> look_back{
    .name = "look_back",
    .idea = "Blocks publish their totals early, and add up those back to the nearest prefix.",
    .improves_on = "domino",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = sections_decline,
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
