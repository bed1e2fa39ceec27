// What the tuned product's plan holds. The entries, in CSR order, are cut into spans of one length, a warp for each,
// so no row is too long or too short for the work to be even. The plan has no values: those are read from the matrix.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>
#include <type_traits>

#include "patterns/sparse/form.hpp"

namespace lanewise::patterns::spmv {

/// Each lane holds one word of a span's row ends.
inline constexpr int most_span_entries = 32 * 32;

/// A 16-bit column is one of its span's 32 pages, and a place in that page.
inline constexpr int page_bits = 11;

struct spmv_policy {
  static constexpr int lane_bytes = 32;  ///< Of neighbouring values that a lane adds up by itself.
  static constexpr int threads = 128;
  static constexpr int least_blocks = 8;              ///< On each multiprocessor.
  static constexpr int least_banded_f32_blocks = 10;  ///< That kernel needs fewer registers, and more loads in flight.
  static constexpr int least_spans = 16;  ///< For each multiprocessor. A small matrix gets shorter spans to have them.
  /// A span reads the start of its first row again if that is short, which spares the row a second kernel. To a small
  /// matrix, a launch costs more than many entries do.
  static constexpr int most_head = 32;
  static constexpr int most_head_if_small = 512;

  static constexpr std::int64_t least_hot_entries = 1 << 21;  ///< A smaller product is not worth another launch.
  static constexpr int most_local_lines = 16;  ///< Of x, for 32 entries. Past that, the columns count as scattered.
  static constexpr int hot_threads = 1024;
  static constexpr int most_hot_bytes = 130 * 1024;  ///< The rest is left to L1, which holds the loads in flight.
  static constexpr int least_hot_uses = 1;           ///< By each multiprocessor, for a column to be worth its copy.
  static constexpr int least_hot_percent = 10;       ///< Of the entries, for the hot columns to be used at all.
  static constexpr int least_warm_uses = 4;
  static constexpr int most_warm_percent = 25;    ///< Of L2.
  static constexpr int most_cached_percent = 40;  ///< An x that takes no more of L2 stays there, and needs no packing.

  static constexpr int most_thread_spans = 16;  ///< A longer row is finished by a block.
  static constexpr int finish_threads = 256;
  static constexpr std::int64_t most_32_bit_size = INT32_MAX;
};

/// Indices of either width, for code that reads few of them and need not be compiled twice.
struct index_array {
  const void* items = nullptr;
  bool wide = false;

  static index_array of(const void* items, const sparse_form& a) { return {items, a.index_type == dtype::i64}; }

  LANEWISE_HOST_DEVICE std::int64_t operator[](std::int64_t index) const {
    return wide ? static_cast<const std::int64_t*>(items)[index] : static_cast<const std::int32_t*>(items)[index];
  }
};

struct alignas(16) span_start {
  std::int64_t rank;  ///< How many rows end before the span. Empty rows have no rank.
  int head;           ///< Entries before the span that it adds to its first row.
  int continues;      ///< Whether the first row to end in it is a `cut_row`.
};

/// A row that is summed in pieces: the tails of spans `first` to `last - 1`, and the lead of span `last`.
struct cut_row {
  std::int64_t row;
  std::int64_t first;
  std::int64_t last;
};

enum class column_coding : std::uint8_t {
  banded,  ///< 8 bits: one of the span's 32 diagonals. No row is empty, so a rank is a row.
  paged,   ///< 16 bits.
  plain,   ///< 32 bits.
  hot,     ///< 32 bits, where ~n stands for warm column n.
  wide     ///< 64 bits.
};

LANEWISE_HOST_DEVICE constexpr bool has_tables(column_coding coding) {
  return coding == column_coding::banded || coding == column_coding::paged;
}

template <column_coding Coding>
using code_of = std::conditional_t<has_tables(Coding),
                                   std::conditional_t<Coding == column_coding::banded, std::uint8_t, std::uint16_t>,
                                   std::conditional_t<Coding == column_coding::wide, std::int64_t, int>>;

struct span_layout {
  std::int64_t spans = 0;
  int span_entries = most_span_entries;
  const span_start* starts = nullptr;
  const unsigned* row_ends = nullptr;  ///< A bit for each entry: whether it is the last of its row.

  column_coding coding = column_coding::plain;
  const void* codes = nullptr;  ///< Padded to whole spans.
  /// Each span's diagonals, as column - row, or the first columns of its pages. Indexed [place][span], so that places
  /// which no span uses are never read.
  const int* tables = nullptr;
  int table_size = 0;
  /// In falling order of use. Each product packs their items of x together, so that they fill few lines of L2, and
  /// keeps the first `hot_count` of those in shared memory.
  const int* warm_columns = nullptr;
  int warm_count = 0;
  int hot_count = 0;

  std::int64_t filled_rows = 0;
  index_array rows_by_rank{};  ///< The filled rows, then the empty ones. Null if that is the order that they are in.

  const cut_row* short_cuts = nullptr;
  std::int64_t short_cut_count = 0;
  const cut_row* long_cuts = nullptr;
  std::int64_t long_cut_count = 0;

  LANEWISE_HOST_DEVICE std::int64_t row_of(std::int64_t rank) const {
    return rows_by_rank.items == nullptr ? rank : rows_by_rank[rank];
  }
};

}  // namespace lanewise::patterns::spmv
