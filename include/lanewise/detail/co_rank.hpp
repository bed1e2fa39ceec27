// The co-rank of a position in a stable merge: how many of the items before it come from the first input.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>

namespace lanewise::detail {

/// `a` and `b` are anything that can be indexed. Ties go to `a`.
template <class A, class B, class Less>
LANEWISE_HOST_DEVICE std::int64_t co_rank(std::int64_t rank, const A& a, std::int64_t a_size, const B& b,
                                          std::int64_t b_size, const Less& less) {
  // Taking i items from `a` is enough once the last one taken from `b` is less than the next in `a`.
  return first_reached(larger<std::int64_t>(rank - b_size, 0), smaller(rank, a_size),
                       [&](std::int64_t i) { return less(b[rank - 1 - i], a[i]); });
}

}  // namespace lanewise::detail
