// A *fold* is what the reduce and scan kernels know of an operator. It has three types, `input`, `state` and `output`,
// and these members:
//
//   identity            the state of no items
//   lift(item, index)   the state of one item
//   (earlier, later)    the state of two neighbouring ranges; associative, but it need not commute
//   moved(state, n)     the state as if every index in it were n higher
//   finish(state)       the output
//   padding()           an item that changes no result when it is added at the end of a line
#pragma once

#include <cstdint>
#include <type_traits>

namespace lanewise::detail {

/// A user's own type and operator.
template <class T, class Combine>
struct operator_fold {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
                "items are moved as bytes, so their type must be trivially copyable and default-constructible");
  static_assert(sizeof(T) <= 128, "a thread keeps several items in registers, so an item may have at most 128 bytes");

  using input = T;
  using state = T;
  using output = T;

  T identity;
  Combine combine;

  __device__ T lift(const T& item, std::int64_t /*index*/) const { return item; }
  __device__ T operator()(const T& earlier, const T& later) const { return combine(earlier, later); }
  __device__ T moved(const T& value, std::int64_t /*distance*/) const { return value; }
  __device__ T finish(const T& value) const { return value; }
  __device__ T padding() const { return identity; }
};

}  // namespace lanewise::detail
