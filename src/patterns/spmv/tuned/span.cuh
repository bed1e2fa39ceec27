// A warp multiplies one span, a tile at a time. Each lane adds up a few neighbouring entries, a segmented scan joins
// the pieces of rows that cross lanes, and the finished sums pass through shared memory so that y is written in order.
#pragma once

#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/warp.cuh>

#include <cstdint>

#include "patterns/spmv/problem.hpp"
#include "patterns/spmv/tuned/layout.hpp"
#include "patterns/spmv/tuned/loads.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

template <class T>
struct product {
  span_layout layout;
  std::int64_t rows;
  std::int64_t entries;
  index_array columns;
  const T* values;
  const T* x;
  const T* warm_x;  ///< The items of x that the warm columns pick.
  T* leads;         ///< For each span, the sum up to its first row end,
  T* tails;         ///< and the sum after its last.
  row_writer<T> out;
};

template <class Policy, class T>
inline constexpr int lane_entries = Policy::lane_bytes / static_cast<int>(sizeof(T));

/// Adds to each lane's `tail` those of the lanes before it, back to the nearest in which a row ends.
template <class T>
__device__ T join_tails(T tail, bool ends_a_row) {
  // The lanes that have not reached such a lane yet. With short rows there are few, and the loop ends early.
  unsigned open = __ballot_sync(all_lanes, !ends_a_row) & ~1U;
  for (int distance = 1; open != 0; distance *= 2) {
    const T earlier = shuffle_up(tail, distance);
    if ((open >> lane_index() & 1) != 0) tail = earlier + tail;
    open &= open << distance;
  }
  return tail;
}

/// Every lane gets the sum of the `head` entries before `first`.
template <class T>
__device__ T sum_of_head(const product<T>& job, std::int64_t first, int head) {
  if (head == 0) return T{};
  T sum{};
#pragma unroll 4
  for (int back = head - lane_index(); back > 0; back -= warp_size) {
    sum += job.values[first - back] * job.x[job.columns[first - back]];
  }
  return shuffle_from(warp_fold(sum, [](const T& a, const T& b) { return a + b; }), 0);
}

/// `sums` is the warp's own shared memory, with room for a tile.
template <class Policy, column_coding Coding, class T>
__device__ void multiply_span(const product<T>& job, std::int64_t span, T* sums, const T* hot) {
  constexpr int count = lane_entries<Policy, T>;
  constexpr int tile_entries = count * warp_size;
  using code_items = lane_items<code_of<Coding>, count>;
  using value_items = lane_items<T, count>;
  const span_layout& layout = job.layout;
  const int span_entries = layout.span_entries;
  const int tiles = span_entries / tile_entries;
  const int lane = lane_index();
  const std::int64_t first = span * span_entries;

  const auto* codes = static_cast<const code_of<Coding>*>(layout.codes) + first + lane * count;
  const T* values = job.values + first + lane * count;
  const int available = static_cast<int>(smaller<std::int64_t>(job.entries - first, span_entries));
  const bool streams = available == span_entries && value_items::whole::aligned(job.values);
  const auto load_values = [&](int tile) {
    return streams
               ? value_items::stream(values + tile * tile_entries)
               : value_items::load_each(values + tile * tile_entries, available - tile * tile_entries - lane * count);
  };
  code_items next_codes = code_items::stream(codes);
  value_items next_values = load_values(0);

  const span_start start = layout.starts[span];
  const unsigned end_word = lane * 32 < span_entries ? load_once(layout.row_ends + first / 32 + lane) : 0;
  const int table = has_tables(Coding) && lane < layout.table_size ? layout.tables[lane * layout.spans + span] : 0;
  const int ends_through_word = warp_scan(__popc(end_word), 0, [](int a, int b) { return a + b; }).inclusive;
  const auto item_of_x = [&](code_of<Coding> code, int row) {
    if constexpr (Coding == column_coding::banded) {
      return read_only(job.x + (row + __shfl_sync(all_lanes, table, code)));
    } else if constexpr (Coding == column_coding::paged) {
      return read_only(job.x + (__shfl_sync(all_lanes, table, code >> page_bits) + (code & ((1 << page_bits) - 1))));
    } else if constexpr (Coding == column_coding::hot) {
      if (static_cast<unsigned>(~code) < static_cast<unsigned>(layout.hot_count)) return hot[~code];
      return read_only(code < 0 ? job.warm_x + ~code : job.x + code);
    } else {
      return read_only(job.x + code);
    }
  };

  T carry = sum_of_head(job, first, start.head);
  int finished = 0;  // Rows that have ended in earlier tiles.
#pragma unroll 1
  for (int tile = 0; tile < tiles; ++tile) {
    const int entry = tile * tile_entries + lane * count;
    const unsigned ends_from_here = __shfl_sync(all_lanes, end_word, entry / 32) >> entry % 32;
    const int first_slot = __shfl_sync(all_lanes, ends_through_word, entry / 32) - __popc(ends_from_here) - finished;
    const int ending = __shfl_sync(all_lanes, ends_through_word, (tile + 1) * count - 1) - finished;

    T factors[count];
    int row = Coding == column_coding::banded ? static_cast<int>(start.rank) + finished + first_slot : 0;
#pragma unroll
    for (int item = 0; item < count; ++item) {
      factors[item] = item_of_x(next_codes[item], row);
      row += static_cast<int>(ends_from_here >> item & 1);
    }
    const value_items mine = next_values;
    if (tile + 1 < tiles) {
      next_codes = code_items::stream(codes + (tile + 1) * tile_entries);
      next_values = load_values(tile + 1);
    }

    T sum = lane == 0 ? carry : T{};
    T* slot = sums + first_slot;
#pragma unroll
    for (int item = 0; item < count; ++item) {
      sum += mine[item] * factors[item];
      if ((ends_from_here >> item & 1) != 0) {
        *slot++ = sum;
        sum = T{};
      }
    }
    const bool ends_a_row = (ends_from_here & ((1U << count) - 1)) != 0;
    sum = join_tails(sum, ends_a_row);
    const T earlier = shuffle_up(sum, 1);
    if (ends_a_row && lane > 0) sums[first_slot] = earlier + sums[first_slot];
    carry = shuffle_from(sum, warp_size - 1);

    __syncwarp();  // The tile's sums are written.
#pragma unroll 1
    for (int index = lane; index < ending; index += warp_size) {
      if (start.continues != 0 && finished + index == 0) {
        job.leads[span] = sums[0];
      } else {
        job.out.write(layout.row_of(start.rank + finished + index), sums[index]);
      }
    }
    __syncwarp();  // They are read before the next tile overwrites them.
    finished += ending;
  }
  if (lane == 0 && job.tails != nullptr) job.tails[span] = carry;
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
