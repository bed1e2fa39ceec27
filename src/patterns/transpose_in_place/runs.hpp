// The two ways in which a rectangular transpose moves runs: stretches of one length that stay in one piece.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::patterns::transpose_in_place {

/// Transposes a matrix whose items are runs, by following the cycles of that permutation.
///
/// A cycle is serial, and a few may hold nearly every run. So one run in each group of 32, a cut, is first saved in
/// scratch. That breaks the cycles into chains, each from one cut to the next, which can all move at once. Cuts are
/// chosen by a hash, so no shape makes long chains, and the cycles that have no cut are short.
struct run_permutation {
  static constexpr int group = 32;

  std::byte* data;
  std::byte* saved;  ///< A run for each group.
  int run_bytes;
  std::int64_t rows;  ///< Of the result.
  std::int64_t columns;
  std::int64_t rotation_before;  ///< The matrix starts this many runs before `data`, wrapping around to the end,
  std::int64_t rotation_after;   ///< and the result this many.

  LANEWISE_HOST_DEVICE std::int64_t count() const { return rows * columns; }
  LANEWISE_HOST_DEVICE std::int64_t groups() const { return detail::divide_up(count(), group); }

  /// The run that moves to place `index`.
  LANEWISE_HOST_DEVICE std::int64_t source(std::int64_t index) const {
    index += rotation_after;
    if (index >= count()) index -= count();
    const std::int64_t row = index / columns;
    const std::int64_t from = (index - row * columns) * rows + row - rotation_before;
    return from < 0 ? from + count() : from;
  }

  /// The last group's may be past the end, and then it has none.
  LANEWISE_HOST_DEVICE static std::int64_t cut_of(std::int64_t group_index) {
    std::uint32_t hash = static_cast<std::uint32_t>(group_index) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return group_index * group + (hash >> 27);
  }

  LANEWISE_HOST_DEVICE static bool is_cut(std::int64_t index) { return cut_of(index / group) == index; }

  /// Whether it is the first run of a cycle that moves and has no cut.
  LANEWISE_HOST_DEVICE bool leads_uncut_cycle(std::int64_t index) const {
    std::int64_t next = source(index);
    if (next == index || is_cut(index)) return false;
    while (next > index && !is_cut(next)) next = source(next);
    return next == index;
  }

  LANEWISE_HOST_DEVICE std::byte* run(std::int64_t index) const { return data + index * run_bytes; }
  LANEWISE_HOST_DEVICE std::byte* saved_run(std::int64_t cut) const { return saved + cut / group * run_bytes; }
};

/// Copies runs between a dense window and rows that have a gap after their last run. The two do not overlap.
struct run_copy {
  std::byte* window;
  std::byte* rows;
  std::int64_t row_stride;
  std::int64_t runs_per_row;
  std::int64_t first;  ///< The window's first run, counted along the rows.
  std::int64_t count;
  int run_bytes;
  bool to_rows;

  LANEWISE_HOST_DEVICE std::byte* in_window(std::int64_t index) const { return window + index * run_bytes; }

  LANEWISE_HOST_DEVICE std::byte* in_rows(std::int64_t index) const {
    const std::int64_t row = (first + index) / runs_per_row;
    return rows + row * row_stride + (first + index - row * runs_per_row) * run_bytes;
  }

  LANEWISE_HOST_DEVICE std::byte* from(std::int64_t index) const { return to_rows ? in_window(index) : in_rows(index); }
  LANEWISE_HOST_DEVICE std::byte* to(std::int64_t index) const { return to_rows ? in_rows(index) : in_window(index); }
};

}  // namespace lanewise::patterns::transpose_in_place
