// The arithmetic. A thread slides a window of registers over its items, so each is read from shared memory once for a
// whole row or column of weights, 16 bytes at a time. `Weights` gives packs by index, the same one to every thread.
#pragma once

#include "patterns/filter/tuned/output.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

template <class Sum, class Weights>
__device__ unpacked<Sum, pack<Sum>::count> weights_at(const Weights& weights, int index) {
  const pack<Sum> loaded = weights[index];  // Unpacked where it lies, it would be read a byte at a time.
  return loaded.unpack();
}

/// `rows` rows of `Width` weights, centred and none of them zero. Nearly every instruction is a multiply-add.
template <int Width, class Sum, class Weights>
__device__ void add_full_rows(thread_sums<Sum>& sums, const Sum* items, int pitch, const Weights& weights, int first,
                              int rows) {
  constexpr int count = pack<Sum>::count;
  constexpr int skipped = round_up(Width / 2, count) - Width / 2;
  constexpr int weight_packs = divide_up(skipped + Width, count);
#pragma unroll 1
  for (int row = 0; row < rows; ++row, items += pitch, first += weight_packs) {
    unpacked<Sum, count> row_weights[weight_packs];
#pragma unroll
    for (int index = 0; index < weight_packs; ++index) row_weights[index] = weights_at<Sum>(weights, first + index);
#pragma unroll
    for (int start = 0; start < skipped + Width - 1 + run_items<Sum>; start += count) {
      const auto window = pack<Sum>::load(items + start).unpack();
#pragma unroll
      for (int item = 0; item < count; ++item) {
#pragma unroll
        for (int tap = skipped; tap < skipped + Width; ++tap) {
          const int result = start + item - tap;
          if (result < 0 || result >= run_items<Sum>) continue;
          sums.items[result] += row_weights[tap / count].items[tap % count] * window.items[item];
        }
      }
    }
  }
}

inline constexpr int widest_full_row = 15;

template <int Width = 3, class Sum, class Weights>
__device__ void add_full_rows_of(int width, thread_sums<Sum>& sums, const Sum* items, int pitch, const Weights& weights,
                                 int first, int rows) {
  if constexpr (Width < widest_full_row) {
    if (width > Width) return add_full_rows_of<Width + 2>(width, sums, items, pitch, weights, first, rows);
  }
  add_full_rows<Width>(sums, items, pitch, weights, first, rows);
}

/// A row of `packs` packs, whose weights stand `Step` apart. A zero is skipped by every thread alike, which costs
/// little, and keeps a NaN under it out of the sum. The window is a ring, unrolled once round so that its indices are
/// constants.
template <int Step, class Sum, class Weights>
__device__ void add_spaced_row(thread_sums<Sum>& sums, const Sum* items, const Weights& weights, int first, int packs) {
  constexpr int count = pack<Sum>::count;
  constexpr int ring_packs = packs_per_thread + 1;
  unpacked<Sum, count> ring[ring_packs];
#pragma unroll
  for (int index = 0; index < packs_per_thread; ++index) ring[index] = pack<Sum>::load(items + index * count).unpack();
#pragma unroll 1
  for (int done = 0;; done += ring_packs) {
#pragma unroll
    for (int turn = 0; turn < ring_packs; ++turn) {
      const int newest = turn + packs_per_thread;
      ring[newest % ring_packs] = pack<Sum>::load(items + (done + newest) * count).unpack();
      const auto taps = weights_at<Sum>(weights, first + done + turn);
#pragma unroll
      for (int tap = 0; tap < count; ++tap) {
        if ((turn * count + tap) % Step != 0 || taps.items[tap] == 0) continue;
#pragma unroll
        for (int result = 0; result < run_items<Sum>; ++result) {
          const int item = turn * count + tap + result;
          sums.items[result] += taps.items[tap] * ring[item / count % ring_packs].items[item % count];
        }
      }
      if (done + turn + 1 == packs) return;
    }
  }
}

template <class Sum, class Weights>
__device__ void add_row(int step, thread_sums<Sum>& sums, const Sum* items, const Weights& weights, int first,
                        int packs) {
  if (step == 1) return add_spaced_row<1>(sums, items, weights, first, packs);
  if (step == 3) return add_spaced_row<3>(sums, items, weights, first, packs);
  add_spaced_row<pack<Sum>::count>(sums, items, weights, first, packs);
}

/// A column of `rows` weights, for a thread whose packs of results lie one above the other.
template <bool SkipsZeros, class Sum, class Weights>
__device__ void add_column(thread_sums<Sum>& sums, const Sum* items, int pitch, const Weights& weights, int first,
                           int rows) {
  constexpr int count = pack<Sum>::count;
  unpacked<Sum, count> ring[packs_per_thread];
#pragma unroll
  for (int row = 0; row < packs_per_thread - 1; ++row, items += pitch) ring[row] = pack<Sum>::load(items).unpack();
#pragma unroll 1
  for (int done = 0;; done += packs_per_thread, first += packs_per_thread / count) {
    unpacked<Sum, count> taps = {};
#pragma unroll
    for (int turn = 0; turn < packs_per_thread; ++turn, items += pitch) {
      ring[(turn + packs_per_thread - 1) % packs_per_thread] = pack<Sum>::load(items).unpack();
      if (turn % count == 0) taps = weights_at<Sum>(weights, first + turn / count);
      if (!SkipsZeros || taps.items[turn % count] != 0) {
#pragma unroll
        for (int result = 0; result < run_items<Sum>; ++result) {
          sums.items[result] +=
              taps.items[turn % count] * ring[(turn + result / count) % packs_per_thread].items[result % count];
        }
      }
      if (done + turn + 1 == rows) return;
    }
  }
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
