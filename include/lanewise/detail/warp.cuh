// Shuffles, folds and scans across the lanes of a warp, for any trivially copyable type. All 32 lanes must call them.
// `width` splits the warp into groups of that many neighbouring lanes; it is a power of two.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstring>

namespace lanewise::detail::inline LANEWISE_BACKEND {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }
__device__ inline int warp_index() { return static_cast<int>(threadIdx.x / warp_size); }

/// Returns a value that all lanes hold, in a way that tells the compiler so. It can then keep one copy for the warp,
/// and need not guard every later shuffle against lanes that have branched apart.
template <class T>
__device__ T uniform(T value) {
  return __shfl_sync(all_lanes, value, 0);
}

/// A value as the 32-bit words that shuffles move.
template <class T>
struct words_of {
  static constexpr int count = divide_up(sizeof(T), 4);

  unsigned words[count] = {};

  words_of() = default;
  __device__ explicit words_of(const T& value) { memcpy(words, &value, sizeof(T)); }

  __device__ T value() const {
    T result;
    memcpy(static_cast<void*>(&result), words, sizeof(T));
    return result;
  }
};

/// Room for a value in `__shared__` memory, which allows no constructors, not even default member values.
template <class T>
struct shared_slot {
  alignas(T) unsigned char bytes[sizeof(T)];

  __device__ void set(const T& value) { *reinterpret_cast<T*>(bytes) = value; }
  __device__ T get() const { return *reinterpret_cast<const T*>(bytes); }
};

template <class T, class Shuffle>
__device__ T shuffle_words(const T& value, Shuffle shuffle) {
  words_of<T> parts(value);
#pragma unroll
  for (unsigned& word : parts.words) word = shuffle(word);
  return parts.value();
}

template <class T>
__device__ T shuffle_from(const T& value, int lane, int width = warp_size) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_sync(all_lanes, word, lane, width); });
}

template <class T>
__device__ T shuffle_up(const T& value, int distance) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_up_sync(all_lanes, word, distance); });
}

template <class T>
__device__ T shuffle_down(const T& value, int distance) {
  return shuffle_words(value, [=](unsigned word) { return __shfl_down_sync(all_lanes, word, distance); });
}

/// Combines `Count` values in order: neighbours in pairs, then pairs of pairs. `Count` is a power of two.
template <int Count, class T, class Combine>
__device__ T fold_pairwise(const T* values, const Combine& combine) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    return combine(fold_pairwise<Count / 2>(values, combine), fold_pairwise<Count / 2>(values + Count / 2, combine));
  }
}

/// The same tree across lanes. Only the first lane of each group gets the result.
template <class T, class Combine>
__device__ T warp_fold(T value, const Combine& combine, int width = warp_size) {
  for (int distance = 1; distance < width; distance *= 2) value = combine(value, shuffle_down(value, distance));
  return value;
}

/// Every lane gets the result. From sm_80 on, it is one instruction.
__device__ inline unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return uniform(warp_fold(value, [](unsigned a, unsigned b) { return a + b; }));
#endif
}

/// The same for the least of unsigned integers.
template <class T>
__device__ T warp_least(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 8) {
    const unsigned high = __reduce_min_sync(all_lanes, static_cast<unsigned>(value >> 32));
    return T{high} << 32 | __reduce_min_sync(all_lanes, value >> 32 == high ? static_cast<unsigned>(value) : ~0U);
  } else {
    return __reduce_min_sync(all_lanes, value);
  }
#else
  return uniform(warp_fold(value, [](T a, T b) { return smaller(a, b); }));
#endif
}

template <class T>
__device__ T warp_greatest(T value) {
  return ~warp_least<T>(~value);
}

template <class T>
struct lane_prefix {
  T inclusive;
  T exclusive;
  T total;
};

/// Kogge-Stone across each group.
template <class T, class Combine>
__device__ lane_prefix<T> warp_scan(T value, const T& identity, const Combine& combine, int width = warp_size) {
  const int lane = lane_index() & (width - 1);
  for (int distance = 1; distance < width; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane >= distance) value = combine(earlier, value);
  }
  const T before = shuffle_up(value, 1);
  return {value, lane == 0 ? identity : before, shuffle_from(value, width - 1, width)};
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
