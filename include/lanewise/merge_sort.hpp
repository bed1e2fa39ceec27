// Merge sort: stable, and by comparison alone. For numbers `sort` gives the same result and is faster on large inputs;
// gpu/merge_sort.cuh takes your own type and comparator. See docs/merge_sort.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

/// The order is that of `sort`: -0.0 equals 0.0, and every NaN comes last in both directions. Keys keep their bits.
struct merge_sort_options {
  bool descending = false;
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Sorts the whole array, last index fastest. Inputs may have any strides. An output is dense, and may be its input.
void merge_sort(const context& ctx, const any_const_view& keys, const any_view& keys_out,
                const merge_sort_options& options = {});

/// Moves a value of any type with each key.
void merge_sort_pairs(const context& ctx, const any_const_view& keys, const any_const_view& values,
                      const any_view& keys_out, const any_view& values_out, const merge_sort_options& options = {});

/// The `.workspace` that the same call to `merge_sort` needs.
std::size_t merge_sort_workspace_bytes(const context& ctx, const any_const_view& keys, const any_view& keys_out,
                                       const merge_sort_options& options = {});

/// The `.workspace` that the same call to `merge_sort_pairs` needs.
std::size_t merge_sort_pairs_workspace_bytes(const context& ctx, const any_const_view& keys,
                                             const any_const_view& values, const any_view& keys_out,
                                             const any_view& values_out, const merge_sort_options& options = {});

}  // namespace lanewise
