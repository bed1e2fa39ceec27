// What the teaching rungs of sort share. Each sorts by one digit at a time, from the lowest up, in passes that keep
// keys with equal digits in order.
#pragma once

#include <lanewise/detail/warp.cuh>

#include "patterns/scan/problem.hpp"
#include "patterns/sort/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

/// A key's rank sorts as an unsigned number, whatever the key's type and the direction.
__device__ inline unsigned rank_of(const key_order& order, unsigned key) {
  return order.kind == key_order::rule::real ? order.of_real(key) : order.of_integer(key);
}

/// The `Bits` bits of a key's rank that one pass sorts by.
template <int Bits>
struct digit_rule {
  key_order order;
  int pass;

  __device__ unsigned operator()(unsigned key) const {
    return rank_of(order, key) >> (pass * Bits) & ((1 << Bits) - 1);
  }
};

/// Calls `function(from, to, digit_of)` for each digit. The output and a spare array take turns, and the output is
/// last.
template <int Bits, class Function>
void for_each_pass(call& run, const problem& job, Function&& function) {
  const int passes = divide_up(job.order.bits, Bits);
  const auto* from = static_cast<const unsigned*>(job.in.keys);
  auto* out = static_cast<unsigned*>(job.out.keys);
  auto* spare = run.scratch<unsigned>(job.size);
  if (passes % 2 == 1 && job.in.keys == job.out.keys) {
    run.copy(from, spare, job.size * sizeof(unsigned));
    from = spare;
  }
  for (int pass = 0; pass < passes; ++pass) {
    unsigned* to = (passes - pass) % 2 == 1 ? out : spare;
    function(from, to, digit_rule<Bits>{job.order, pass});
    from = to;
  }
}

struct add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

__global__ void scan_in_one_warp(counter* counts, unsigned size) {
  const unsigned first = threadIdx.x * divide_up(size, warp_size);
  const unsigned end = smaller(first + divide_up(size, warp_size), size);
  counter total = 0;
#pragma unroll 4
  for (unsigned i = first; i < end; ++i) total += counts[i];
  counter sum = warp_scan(total, counter{0}, add{}).exclusive;
#pragma unroll 4
  for (unsigned i = first; i < end; ++i) {
    const counter count = counts[i];
    counts[i] = sum;
    sum += count;
  }
}

/// Replaces each count by the sum of those before it, with the library's own scan. That goes through a whole tile
/// however few the counts, which 32 times over would keep the simulator busy, so one warp takes a short list.
inline void exclusive_sum(call& run, counter* counts, std::int64_t size) {
  if (size <= 2048) return launch(run, scan_in_one_warp, {1, warp_size}, counts, size);
  lines all;
  all.length = all.item.extents[0] = size;
  scan::tuned.run(run, {op::sum, true, dtype::u64, dtype::u64, counts, counts, {all, all}, {}});
}

/// The chosen block size, or else the usual one unless fewer warps hold every key.
inline int threads_to_hold(const problem& job, int usual, int keys_each = 1) {
  return block_size_or(job.rung, smaller<std::int64_t>(round_up(divide_up(job.size, keys_each), warp_size), usual));
}

/// Why a rung declines: what all of them ask for, then its own requirements.
template <class... Own>
const char* unmet(const problem& job, const Own&... own) {
  return first_unmet({options_in_range(job.rung),
                      {job.segments.whole(), "it takes a whole array, with no axis or segments"},
                      {job.value_bytes == 0, "it takes keys alone, with no values or indices"},
                      {job.key_bytes == 4, "it takes u32, i32 and f32 keys"},
                      own...});
}

inline requirement has_whole_warps(const problem& job) {
  return {job.rung.block_size % warp_size == 0, "it takes a block size that is a multiple of 32"};
}

}  // namespace
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
