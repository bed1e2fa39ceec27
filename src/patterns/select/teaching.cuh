// What the teaching rungs of select share: from a problem to typed arrays, and the library's own scan.
#pragma once

#include <lanewise/detail/warp.cuh>

#include "patterns/scan/problem.hpp"
#include "patterns/select/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {

/// Calls `function(in, keeps, out)`, where `keeps(item)` is the comparison, unless there are no items. The arrays are
/// apart: a call in place gets a copy of its input.
template <class Function>
void with_arrays(call& run, const problem& job, Function&& function) {
  if (job.in.size == 0) return run.zero(job.count, sizeof(*job.count));
  const void* in = job.in.dense(run);
  if (in == job.out) {
    void* copy = run.scratch<std::byte>(job.in.size * size_of(job.in.type));
    job.in.gather_to(run, copy);
    in = copy;
  }
  const auto call_with = [&]<class Item>(Item) {
    function(static_cast<const Item*>(in), job.range<Item>(), static_cast<Item*>(job.out));
  };
  size_of(job.in.type) == 4 ? call_with(std::uint32_t{}) : call_with(std::uint64_t{});
}

/// Replaces each count by the sum of itself and those before it.
inline void inclusive_sum(call& run, std::int64_t* counts, std::int64_t size) {
  lines all;
  all.length = all.item.extents[0] = size;
  scan::tuned.run(run, {op::sum, false, dtype::i64, dtype::i64, counts, counts, {all, all}, {}});
}

/// Why a rung declines: what all of them ask for, then its own requirements.
template <class... Own>
const char* unmet(const problem& job, const Own&... own) {
  return first_unmet({options_in_range(job.rung),
                      {job.keeps == rule::compared, "it takes a comparison with a value"},
                      {size_of(job.in.type) >= 4, "it takes 32- and 64-bit items"},
                      own...});
}

inline requirement has_whole_warps(const problem& job) {
  return {job.rung.block_size % warp_size == 0, "it takes a block size that is a multiple of 32"};
}

/// How many of the lanes before this one voted.
__device__ inline int votes_before(unsigned votes) { return __popc(votes & ((1U << lane_index()) - 1)); }

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
