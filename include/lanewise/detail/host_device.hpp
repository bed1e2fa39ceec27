#pragma once

#include <cstdint>

// Marks a function that both CPU code and kernels call.
#ifdef __CUDACC__
#define LANEWISE_HOST_DEVICE __host__ __device__
#else
#define LANEWISE_HOST_DEVICE
#endif

namespace lanewise::detail {

template <class T, class Divisor>
LANEWISE_HOST_DEVICE constexpr T divide_up(T value, Divisor divisor) {
  return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <class T, class Multiple>
LANEWISE_HOST_DEVICE constexpr T round_up(T value, Multiple multiple) {
  return divide_up(value, multiple) * static_cast<T>(multiple);
}

// std::min and its kin are host functions in a heavy header.
template <class T>
LANEWISE_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
LANEWISE_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
LANEWISE_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}

/// The greatest power of two that is at most `value`, or 1.
template <class T>
LANEWISE_HOST_DEVICE constexpr T power_of_two_below(T value) {
  T power = 1;
  while (power <= value / 2) power *= 2;
  return power;
}

/// The least power of two that is at least `value`.
template <class T>
LANEWISE_HOST_DEVICE constexpr T power_of_two_above(T value) {
  T power = 1;
  while (power < value) power *= 2;
  return power;
}

/// The bits that it takes to number `count` things from zero.
LANEWISE_HOST_DEVICE constexpr int bits_for(int count) {
  int bits = 0;
  while (1 << bits < count) ++bits;
  return bits;
}

/// The first index from `first` to `end - 1` for which `reaches(index)` holds, or else `end`.
template <class Predicate>
LANEWISE_HOST_DEVICE std::int64_t first_reached(std::int64_t first, std::int64_t end, Predicate reaches) {
  while (first < end) {
    const std::int64_t middle = first + (end - first) / 2;
    if (reaches(middle)) {
      end = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

/// The last index from `first` to `last` for which `reaches(index)` holds. It must hold for `first`.
template <class Predicate>
LANEWISE_HOST_DEVICE int last_reached(int first, int last, Predicate reaches) {
  for (int width = last - first + 1; width > 1;) {
    const int half = width / 2;
    first += reaches(first + half) ? half : 0;
    width -= half;
  }
  return first;
}

}  // namespace lanewise::detail
