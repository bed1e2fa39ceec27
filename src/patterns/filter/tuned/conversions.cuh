// Between the items of an image and sums, a pack at a time.
#pragma once

#include <lanewise/detail/warp.cuh>

#include <type_traits>

#include "patterns/filter/tuned/tiles.cuh"
#include "patterns/pixels.hpp"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

/// Calls `function(T{})` for an item type that goes with sums of this type. Kernels choose at run time, once for a
/// tile, so that sixteen pairs of types need only two copies of the arithmetic.
template <class Sum, class Function>
__device__ void with_item_type(dtype type, Function function) {
  if (type == dtype::u8) return function(std::uint8_t{});
  if (type == dtype::u16) return function(std::uint16_t{});
  if (sizeof(Sum) == 4 || type == dtype::f32) return function(float{});
  function(Sum{});
}

/// An integer in the low bits of 2^23 is that much more than 2^23. Subtracting is faster than converting.
inline constexpr unsigned bits_of_2_23 = 0x4b000000;

template <class Sum, class In>
__device__ Sum to_sum(In item) {
  if constexpr (std::is_floating_point_v<In>) {
    return item;
  } else if constexpr (sizeof(Sum) == 8) {
    return small_to_double(item);
  } else {
    return bit_copy<float>(bits_of_2_23 | item) - 0x1p23F;
  }
}

template <class Sum, class In, int Count>
__device__ unpacked<Sum, Count> to_sums(const pack<In, Count>& items) {
  unpacked<Sum, Count> sums;
#pragma unroll
  for (int item = 0; item < Count; ++item) {
    if constexpr (std::is_integral_v<In> && sizeof(Sum) == 4 && Count * sizeof(In) >= 4) {
      const int byte = item * sizeof(In);
      const unsigned word = bit_copy<unpacked<unsigned, Count * sizeof(In) / 4>>(items).items[byte / 4];
      const unsigned selectors = sizeof(In) == 1 ? 0x7640 + byte % 4 : 0x7610 + byte % 4 * 0x11;
      sums.items[item] = bit_copy<float>(__byte_perm(word, bits_of_2_23, selectors)) - 0x1p23F;
    } else {
      sums.items[item] = to_sum<Sum>(items.unpack().items[item]);
    }
  }
  return sums;
}

/// Turns a thread's sums into results. Counting those that are clipped costs as much again, so it is done on request.
class result_maker {
 public:
  __device__ explicit result_maker(const pass& job) : total_(job.clipped) {}

  template <class Out, class Sum>
  __device__ Out one(Sum sum) {
    return to_pixel<Out>(sum, clipped_);
  }

  template <class Out, class Sum, int Count>
  __device__ pack<Out, Count> packed(const Sum (&sums)[Count]) {
    unpacked<Out, Count> results;
    unsigned unused = 0;
#pragma unroll
    for (int item = 0; item < Count; ++item) results.items[item] = to_pixel<Out>(sums[item], unused);
    if (total_ != nullptr) {
#pragma unroll
      for (const Sum sum : sums) one<Out>(sum);
    }
    return pack<Out, Count>::of(results);
  }

  /// The whole warp calls it.
  __device__ void report() const {
    if (total_ == nullptr) return;
    const unsigned in_warp = warp_sum(clipped_);
    if (lane_index() == 0 && in_warp > 0) atomicAdd(total_, static_cast<unsigned long long>(in_warp));
  }

 private:
  unsigned long long* total_;
  unsigned clipped_ = 0;
};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
