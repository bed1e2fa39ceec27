// Weights start in host memory. They travel to the device as kernel parameters, so no call waits for a copy, and a
// captured graph keeps them.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

/// A kernel's parameters may take 4 KB in all.
template <class Sum, int Bytes = 3584>
struct parcel {
  static constexpr int capacity = Bytes / sizeof(Sum);
  Sum items[capacity];

  __device__ Sum operator[](int index) const { return items[index]; }
};

template <class Sum>
__global__ void unpack_parcel(const __grid_constant__ parcel<Sum> sent, Sum* to, int count) {
  for (int index = threadIdx.x; index < count; index += blockDim.x) to[index] = sent[index];
}

/// Scratch that holds `weight(0)` to `weight(count - 1)`.
template <class Sum, class Weight>
const Sum* upload(call& run, std::int64_t count, const Weight& weight) {
  Sum* const uploaded = run.scratch<Sum>(count);
  for (std::int64_t first = 0; first < count && !run.sizing(); first += parcel<Sum>::capacity) {
    const int items = static_cast<int>(smaller<std::int64_t>(count - first, parcel<Sum>::capacity));
    parcel<Sum> sent{};
    for (int item = 0; item < items; ++item) sent.items[item] = static_cast<Sum>(weight(first + item));
    launch(run, unpack_parcel<Sum>, {1, 128}, sent, uploaded + first, items);
  }
  return uploaded;
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
