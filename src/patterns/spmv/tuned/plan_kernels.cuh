// The kernels that make the plan which layout.hpp describes.
#pragma once

#include <lanewise/detail/warp.cuh>

#include <cstdint>

#include "patterns/grid.cuh"
#include "patterns/spmv/tuned/layout.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

/// `filled` has one more item than there are rows, so that its scan ends with the total.
__global__ void mark_rows(index_array offsets, std::int64_t rows, std::uint8_t* filled, unsigned* row_ends) {
  const std::int64_t row = thread_in_grid();
  if (row > rows) return;
  const bool has_entries = row < rows && offsets[row + 1] > offsets[row];
  filled[row] = has_entries ? 1 : 0;
  if (!has_entries) return;
  const std::int64_t last = offsets[row + 1] - 1;
  atomicOr(&row_ends[last / 32], 1U << last % 32);
}

template <class Index>
__global__ void order_rows(const std::int64_t* ranks, std::int64_t rows, Index* rows_by_rank) {
  const std::int64_t row = thread_in_grid();
  if (row >= rows) return;
  const std::int64_t rank = ranks[row];
  rows_by_rank[ranks[row + 1] > rank ? rank : ranks[rows] + row - rank] = static_cast<Index>(row);
}

struct plan_counts {
  unsigned long long short_cuts;
  unsigned long long long_cuts;
  unsigned table_size;  ///< More than 32 if some span needs a larger table than a warp can hold.
  unsigned long long sampled_lines;
  unsigned warm_columns;
  unsigned hot_columns;
  unsigned long long hot_entries;
};

/// A span ends at most one cut row, so `cuts` has room: the short ones fill it from the front, the long from the back.
__global__ void describe_spans(index_array offsets, const std::int64_t* ranks, std::int64_t rows, std::int64_t spans,
                               int span_entries, int most_head, int most_thread_spans, span_start* starts,
                               cut_row* cuts, plan_counts* counts) {
  const std::int64_t span = thread_in_grid();
  if (span >= spans) return;
  const std::int64_t first = span * span_entries;
  const std::int64_t row = first_reached(0, rows, [&](std::int64_t index) { return offsets[index + 1] > first; });
  const std::int64_t before = first - offsets[row];
  const bool ends_here = offsets[row + 1] <= first + span_entries;
  const bool is_cut = ends_here && before > most_head;
  starts[span] = {ranks[row], ends_here && !is_cut ? static_cast<int>(before) : 0, is_cut ? 1 : 0};
  if (!is_cut) return;
  const cut_row cut{row, offsets[row] / span_entries, span};
  if (cut.last - cut.first <= most_thread_spans) {
    cuts[atomicAdd(&counts->short_cuts, 1ULL)] = cut;
  } else {
    cuts[spans - 1 - atomicAdd(&counts->long_cuts, 1ULL)] = cut;
  }
}

/// A warp for each span counts the lines of x that its first 32 entries read.
__global__ void sample_lines(index_array columns, std::int64_t entries, std::int64_t spans, int span_entries,
                             int line_items, plan_counts* counts) {
  const std::int64_t span = thread_in_grid() / warp_size;
  if (span >= spans) return;
  const std::int64_t column = columns[smaller(span * span_entries + lane_index(), entries - 1)];
  const unsigned sharing = __match_any_sync(all_lanes, static_cast<unsigned>(column / line_items));
  const unsigned lines = __popc(__ballot_sync(all_lanes, __ffs(sharing) - 1 == lane_index()));
  if (lane_index() == 0) atomicAdd(&counts->sampled_lines, static_cast<unsigned long long>(lines));
}

/// A warp for each span. Lane n holds the n-th diagonal or page that the span's columns have touched.
template <column_coding Coding>
__global__ void tabulate_columns(index_array columns, std::int64_t entries, span_layout layout, code_of<Coding>* codes,
                                 int* tables, plan_counts* counts) {
  constexpr bool banded = Coding == column_coding::banded;
  const std::int64_t span = thread_in_grid() / warp_size;
  if (span >= layout.spans) return;
  std::int64_t rank = layout.starts[span].rank;
  int held = 0;
  int used = 0;
  for (int step = 0; step < layout.span_entries; step += warp_size) {
    const std::int64_t entry = span * layout.span_entries + step + lane_index();
    const auto column = static_cast<int>(columns[smaller(entry, entries - 1)]);
    const unsigned ends = layout.row_ends[entry / 32];
    const std::int64_t row = rank + __popc(ends & ((1U << lane_index()) - 1));
    rank += __popc(ends);
    const int key = banded ? static_cast<int>(column - row) : column >> page_bits << page_bits;
    int number = 0;
    for (unsigned waiting = all_lanes; waiting != 0;) {
      const int sought = __shfl_sync(all_lanes, key, __ffs(waiting) - 1);
      const unsigned holder = __ballot_sync(all_lanes, lane_index() < used && held == sought);
      if (holder == 0 && used == warp_size) {
        if (lane_index() == 0) atomicMax(&counts->table_size, warp_size + 1U);
        return;
      }
      const int place = holder != 0 ? __ffs(holder) - 1 : used++;
      if (lane_index() == place) held = sought;
      if (key == sought) number = place;
      waiting &= __ballot_sync(all_lanes, key != sought);
    }
    codes[entry] = static_cast<code_of<Coding>>(banded ? number : number << page_bits | (column - key));
  }
  tables[lane_index() * layout.spans + span] = held;
  if (lane_index() == 0) atomicMax(&counts->table_size, static_cast<unsigned>(used));
}

__global__ void count_uses(index_array columns, std::int64_t entries, unsigned* uses) {
  const std::int64_t entry = thread_in_grid();
  if (entry < entries) atomicAdd(&uses[columns[entry]], 1U);
}

/// Which columns may be hot, or warm.
struct use_limits {
  int most_columns;
  unsigned least_uses;
};

/// The columns are in falling order of use, so those that are counted here are the first.
__global__ void count_used_columns(const int* by_use, const unsigned* uses, use_limits hot, use_limits warm,
                                   plan_counts* counts) {
  const std::int64_t index = thread_in_grid();
  if (index >= larger(hot.most_columns, warm.most_columns)) return;
  const unsigned used = uses[by_use[index]];
  const bool is_hot = index < hot.most_columns && used >= hot.least_uses;
  if (is_hot || (index < warm.most_columns && used >= warm.least_uses)) atomicAdd(&counts->warm_columns, 1U);
  if (!is_hot) return;
  atomicAdd(&counts->hot_columns, 1U);
  atomicAdd(&counts->hot_entries, static_cast<unsigned long long>(used));
}

/// `warm_codes` starts as zeros, which no warm column's code is.
__global__ void number_warm_columns(const int* warm_columns, int count, int* warm_codes) {
  const std::int64_t index = thread_in_grid();
  if (index < count) warm_codes[warm_columns[index]] = ~static_cast<int>(index);
}

template <class Code>
__global__ void code_columns(index_array columns, std::int64_t entries, std::int64_t padded, const int* warm_codes,
                             Code* codes) {
  const std::int64_t entry = thread_in_grid();
  if (entry >= padded) return;
  const std::int64_t column = columns[smaller(entry, entries - 1)];
  const int warm_code = warm_codes != nullptr ? warm_codes[column] : 0;
  codes[entry] = static_cast<Code>(warm_code != 0 ? warm_code : column);
}

}  // namespace
}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
