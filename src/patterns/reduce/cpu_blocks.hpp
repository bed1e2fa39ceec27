// The vector loops of the CPU's reduce: each folds one dense block of a line, which is small enough to stay in L1.
#pragma once

#include "patterns/cpu_vectors.hpp"
#include "patterns/folds.hpp"

namespace lanewise::patterns::reduce {

inline constexpr int block_items = 1024;

/// One level of the pairwise tree. An odd item at the end moves up unchanged. Returns the new count.
template <class Sum>
int add_pairs(const Sum* __restrict items, int count, Sum* __restrict sums) {
  const int pairs = count / 2;
  for (std::int64_t pair = 0; pair < pairs; ++pair) sums[pair] = items[2 * pair] + items[2 * pair + 1];
  if (count % 2 == 1) sums[pairs] = items[count - 1];
  return count - pairs;
}

/// The lowest two levels at once. Returns the new count.
template <class In, class Sum>
int add_fours(const In* __restrict items, int count, Sum* __restrict sums) {
  const auto add = [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t four = first; four < end; ++four) {
      const In* at = items + 4 * four;
      sums[four] = (Sum{at[0]} + Sum{at[1]}) + (Sum{at[2]} + Sum{at[3]});
    }
  };
  constexpr int strip = 16;  // A few prefetches at a time: a burst would stall the additions.
  const int fours = count / 4;
  int done = 0;
  for (; done + strip <= fours; done += strip) {
    prefetch_past(items + 4 * done, 4 * strip);
    add(done, done + strip);
  }
  add(done, fours);
  if (count % 4 == 0) return fours;
  sums[fours] = items[4 * fours];
  for (int index = 4 * fours + 1; index < count; ++index) sums[fours] += items[index];
  return fours + 1;
}

template <class In, class Sum>
Sum fold_block(sum_fold<In, Sum> /*fold*/, const In* items, int count, std::int64_t /*first*/, Sum /*earlier*/) {
  return vectorized([=] {
    if constexpr (std::is_integral_v<Sum>) {
      // Any order gives the same integer. Narrow items cannot overflow 32 bits in one block, and more fit in a vector.
      std::conditional_t<(sizeof(In) < 4 && sizeof(Sum) == 8), std::int32_t, Sum> sum = 0;
      for (int index = 0; index < count; ++index) sum += items[index];
      return static_cast<Sum>(sum);
    } else {
      alignas(cache_line_bytes) Sum levels[2][block_items / 4];
      int level = 0;
      for (int left = add_fours(items, count, levels[0]); left > 1; level ^= 1) {
        left = add_pairs(levels[level], left, levels[level ^ 1]);
      }
      return levels[level][0];
    }
  });
}

/// The least state in the block, with no regard to which of equals comes first.
template <class T>
T any_least(extreme_fold<T> fold, const T* items, int count) {
  return vectorized([=] {
    T least = fold.identity;
    int index = 0;
    if constexpr (std::is_floating_point_v<T>) {
      // The compiler may not reorder floats itself, so each lane keeps a least of its own.
      constexpr int lanes = 128 / sizeof(T);
      T lane_least[lanes];
      for (T& lane : lane_least) lane = fold.identity;
      for (; index + lanes <= count; index += lanes) {
        prefetch_past(items + index, lanes);
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) {
          lane_least[lane] = fold(lane_least[lane], fold.lift(items[index + lane], 0));
        }
      }
      for (const T lane : lane_least) least = fold(least, lane);
    }
    for (; index < count; ++index) least = fold(least, fold.lift(items[index], 0));
    return least;
  });
}

/// Where `least` first appears. A minimum of indices vectorises, and a loop that stops early does not.
template <class T>
int first_place_of(extreme_fold<T> fold, const T* items, int count, T least) {
  return vectorized([=] {
    int first = count;
    for (int index = 0; index < count; ++index) {
      first = detail::smaller(first, fold.beats(least, fold.lift(items[index], 0)) ? count : index);
    }
    return first;
  });
}

template <class T>
T fold_block(extreme_fold<T> fold, const T* items, int count, std::int64_t /*first*/, T earlier) {
  const T least = any_least(fold, items, count);
  if constexpr (std::is_floating_point_v<T>) {
    // 0.0 and -0.0 are equal, and the first keeps its sign.
    if (least == 0 && fold.beats(least, earlier)) return fold.lift(items[first_place_of(fold, items, count, least)], 0);
  }
  return least;
}

/// `earlier` is the state of some items before the block. Few blocks beat it, and only those are searched.
template <class T, class State = typename position_fold<T>::state>
State fold_block(position_fold<T> fold, const T* items, int count, std::int64_t first, State earlier) {
  const T least = any_least(fold.order, items, count);
  if (!fold.order.beats(least, earlier.value)) return {least, first};
  return {least, first + first_place_of(fold.order, items, count, least)};
}

}  // namespace lanewise::patterns::reduce
