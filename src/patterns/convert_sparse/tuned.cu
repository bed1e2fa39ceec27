// The shipped conversion: the stages in tuned/, and the four kernels that run their steps.
#include <lanewise/detail/launch.cuh>
#include <lanewise/detail/warp.cuh>

#include "patterns/convert_sparse/tuned/stages.hpp"
#include "patterns/grid.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {
namespace {

constexpr int block_size = 256;
constexpr int rounds = 8;  // A warp's tile has this many items for each lane.

template <class Step>
__global__ void run_step(std::int64_t size, Step step) {
  if (thread_in_grid() < size) step(thread_in_grid());
}

/// A thread stops at its first find, so shuffled entries are hardly read.
template <class Test>
__global__ void find_any(std::int64_t size, Test test, unsigned* found) {
  std::int64_t index = thread_in_grid();
  while (index < size && !test(index)) index += std::int64_t{gridDim.x} * block_size;
  if (__ballot_sync(all_lanes, index < size) != 0 && lane_index() == 0) atomicOr(found, 1U);
}

__device__ std::int64_t own_tile() { return thread_in_grid() / warp_size; }
__device__ std::int64_t own_item(int round) { return (own_tile() * rounds + round) * warp_size + lane_index(); }

/// A bit for each of the lane's items.
template <class Test>
__device__ unsigned test_own_items(std::int64_t size, const Test& test) {
  unsigned passed = 0;
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    if (own_item(round) < size && test(own_item(round))) passed |= 1U << round;
  }
  return passed;
}

template <class Test>
__global__ void count_in_tiles(std::int64_t size, Test test, std::int64_t* counts) {
  const unsigned count = warp_sum(__popc(test_own_items(size, test)));
  if (lane_index() == 0 && own_item(0) < size) counts[own_tile()] = count;
}

template <class Test, class Step>
__global__ void compact_tiles(std::int64_t size, Test test, const std::int64_t* up_to, Step step) {
  if (own_item(0) - lane_index() >= size) return;
  const unsigned passed = test_own_items(size, test);
  std::int64_t place = own_tile() > 0 ? up_to[own_tile() - 1] : 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const bool passes = (passed >> round & 1) != 0;
    const unsigned votes = __ballot_sync(all_lanes, passes);
    if (passes) step(own_item(round), place + __popc(votes & ((1U << lane_index()) - 1)));
    place += __popc(votes);
  }
}

struct gpu_machine {
  static constexpr int tile = rounds * warp_size;
  static constexpr int run_length = 4;

  static void sort(call& run, const sort::problem& job) { sort::tuned.run(run, job); }
  static void scan(call& run, const scan::problem& job) { scan::tuned.run(run, job); }

  template <class Step>
  static void for_each(const call& run, std::int64_t size, const Step& step) {
    launch(run, run_step<Step>, {divide_up(size, block_size), block_size}, size, step);
  }

  template <class Test>
  static bool any(const context& ctx, call& run, std::int64_t size, const Test& test) {
    auto* found = run.scratch<unsigned>(1);
    run.zero(found, sizeof(*found));
    const std::int64_t resident = run.limits().processors * run.limits().threads_per_processor;
    launch(run, find_any<Test>, {divide_up(smaller(size, resident), block_size), block_size}, size, test, found);
    return !run.sizing() && fetch(ctx, run, {found}, 0) != 0;
  }

  template <class Test>
  static void count_tiles(const call& run, std::int64_t size, const Test& test, std::int64_t* counts) {
    launch(run, count_in_tiles<Test>, {divide_up(size, rounds * block_size), block_size}, size, test, counts);
  }

  template <class Test, class Step>
  static void compact(const call& run, std::int64_t size, const Test& test, const std::int64_t* up_to,
                      const Step& step) {
    launch(run, compact_tiles<Test, Step>, {divide_up(size, rounds * block_size), block_size}, size, test, up_to, step);
  }
};

}  // namespace

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "One radix sort by row and column, unless they are in order. No thread's work depends on a row's length.",
    .improves_on = "histogram_scan",
    .prepare = convert<gpu_machine>,
    .run = nullptr};

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
