// The operators of coarsened.cu. Each has an identity, combines two values, and combines one into a total atomically.
#pragma once

#include <lanewise/detail/bits.hpp>

#include <limits>

#include "patterns/reduce/teaching.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {

template <class T>
struct add {
  using total = total_for<T>;

  T identity = 0;

  __device__ T operator()(T a, T b) const { return a + b; }
  __device__ void atomically(total* result, T value) const { atomicAdd(result, value); }
};

/// The maximum or the minimum. NaN wins both.
template <class T>
struct extreme {
  using total = T;

  bool greatest;
  T identity;

  static extreme make(bool greatest) {
    using limits = std::numeric_limits<T>;
    if constexpr (limits::has_infinity) {
      return {greatest, greatest ? -limits::infinity() : limits::infinity()};
    } else {
      return {greatest, greatest ? limits::lowest() : limits::max()};
    }
  }

  __device__ bool beats(T challenger, T holder) const {
    return !extreme_fold<T>::is_nan(holder) && !(greatest ? challenger <= holder : challenger >= holder);
  }

  __device__ T operator()(T a, T b) const { return beats(b, a) ? b : a; }

  /// Floats have no atomicMax. Compare-and-swap makes any operator atomic: try until the value is in, or has lost.
  __device__ void atomically(total* result, T value) const {
    using word = std::conditional_t<sizeof(T) == 4, unsigned, counter>;
    for (word expected = bit_copy<word>(identity); beats(value, bit_copy<T>(expected));) {
      const word found = atomicCAS(reinterpret_cast<word*>(result), expected, bit_copy<word>(value));
      if (found == expected) return;
      expected = found;
    }
  }
};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
