// Radix sort: stable, for keys, pairs and positions. See docs/sort.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/segments.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lanewise {

/// Every sort is stable, descending ones too. -0.0 equals 0.0, and every NaN comes last in both directions. Keys keep
/// their bits.
struct sort_options {
  bool descending = false;
  /// Sorts each line along this axis. Negative counts from the last. None means the whole array, last index fastest.
  std::optional<int> axis{};
  /// In place of an axis: sorts items `segments[s]` to `segments[s + 1] - 1` apart from the rest. It is a dense i64 or
  /// u64 array on the device that runs from 0 to the number of keys and never decreases: `validate_segments` checks
  /// that.
  any_const_view segments{};
  /// For integer keys: compares only bits `start_bit` to `end_bit - 1`. Among them, a signed key's top bit is its sign.
  int start_bit = 0;
  std::optional<int> end_bit{};  ///< None means the key's width.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Inputs may have any strides. An output is dense, and has as many items as its input, and with an axis the same
/// shape. `keys_out` may be `keys` itself.
void sort(const context& ctx, const any_const_view& keys, const any_view& keys_out, const sort_options& options = {});

/// Moves a value of any type with each key. `values_out` may be `values` itself.
void sort_pairs(const context& ctx, const any_const_view& keys, const any_const_view& values, const any_view& keys_out,
                const any_view& values_out, const sort_options& options = {});

/// Gives the position that each sorted key had: along the axis if there is one, and otherwise in the whole array.
/// `indices` is i64 or u64, or i32 or u32 if that holds every position.
void argsort(const context& ctx, const any_const_view& keys, const any_view& indices, const sort_options& options = {});

/// The `.workspace` that the same call to `sort` needs.
std::size_t sort_workspace_bytes(const context& ctx, const any_const_view& keys, const any_view& keys_out,
                                 const sort_options& options = {});

/// The `.workspace` that the same call to `sort_pairs` needs.
std::size_t sort_pairs_workspace_bytes(const context& ctx, const any_const_view& keys, const any_const_view& values,
                                       const any_view& keys_out, const any_view& values_out,
                                       const sort_options& options = {});

/// The `.workspace` that the same call to `argsort` needs.
std::size_t argsort_workspace_bytes(const context& ctx, const any_const_view& keys, const any_view& indices,
                                    const sort_options& options = {});

}  // namespace lanewise
