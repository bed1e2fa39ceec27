// What the teaching rungs of merge and merge sort share.
#pragma once

#include <lanewise/detail/co_rank.hpp>

#include "patterns/merge/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {

/// Sorted keys. `Keys` is anything that can be indexed.
template <class Keys>
struct sorted {
  Keys keys;
  std::int64_t size;
};

/// How many of the first `rank` keys of the merge come from `a`: a binary search.
template <class Keys, class Less>
__device__ std::int64_t taken_from_a(std::int64_t rank, const sorted<Keys>& a, const sorted<Keys>& b, Less less) {
  return co_rank(rank, a.keys, a.size, b.keys, b.size, less);
}

/// One thread writes `out[first]` to `out[end - 1]` of the merge. A tie goes to `a`, which makes it stable.
template <class Keys, class Key, class Less>
__device__ void merge_stretch(const sorted<Keys>& a, const sorted<Keys>& b, Key* out, std::int64_t first,
                              std::int64_t end, Less less) {
  if (first >= end) return;
  std::int64_t i = taken_from_a(first, a, b, less);
  std::int64_t j = first - i;
  for (std::int64_t place = first; place < end; ++place) {
    const bool takes_b = j < b.size && (i == a.size || less(b.keys[j], a.keys[i]));
    out[place] = takes_b ? b.keys[j++] : a.keys[i++];
  }
}

/// Why a rung declines: what all of them ask for, then its own requirements.
template <class Problem, class... Own>
const char* unmet(const Problem& job, const Own&... own) {
  return first_unmet({options_in_range(job.rung),
                      {job.value_bytes == 0, "it takes keys alone, with no values"},
                      {size_of(job.order.type) >= 4, "it takes 32- and 64-bit keys"},
                      own...});
}

/// `with_less`, for the keys that the rungs are compiled for.
template <class Function>
void with_wide_less(const key_order& order, Function&& function) {
  with_less(order, [&]<class Less>(Less less) {
    if constexpr (sizeof(typename Less::key) >= 4) function(less);
  });
}

/// Calls `function(a, b, out, less)`.
template <class Function>
void with_arrays(const problem& job, Function&& function) {
  with_wide_less(job.order, [&]<class Less>(Less less) {
    using key = typename Less::key;
    function(sorted<const key*>{static_cast<const key*>(job.a.keys), job.a_size},
             sorted<const key*>{static_cast<const key*>(job.b.keys), job.b_size}, static_cast<key*>(job.out.keys),
             less);
  });
}

/// The shape of the rungs that go through shared memory. A block writes `rounds` windows of the output, one after
/// another, and holds up to a window of each input.
struct window_shape {
  static constexpr int rounds = 8;

  int threads;
  int per_thread;

  explicit window_shape(const problem& job) : threads(block_size_or(job.rung, 128)), per_thread(tile_or(job.rung, 7)) {}

  launch_shape grid(const problem& job) const {
    const int window = threads * per_thread;
    return {divide_up(job.size(), rounds * window), threads, 2 * window * size_of(job.order.type)};
  }

  static const char* declines(const device_limits& limits, const problem& job) {
    const window_shape shape(job);
    return unmet(job, requirement{fits_shared_memory(limits, std::int64_t{shape.threads} * shape.per_thread,
                                                     2 * size_of(job.order.type)),
                                  "it takes a block size and a tile whose product, twice over, fits in shared memory"});
  }
};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND
