// Merge: two sorted arrays into one, stably, for keys and pairs. See docs/merge.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

/// The order is that of `sort`: -0.0 equals 0.0, and every NaN comes last in both directions. Keys keep their bits.
struct merge_options {
  bool descending = false;  ///< Of both inputs, and of the result.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// `a` and `b` have one type and any strides, and must be sorted: `validate_sorted` checks that. Among keys that tie,
/// those of `a` come first, and each input keeps its order. `keys_out` is dense, and overlaps neither.
void merge(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& keys_out,
           const merge_options& options = {});

/// Moves a value of any type with each key.
void merge_pairs(const context& ctx, const any_const_view& a, const any_const_view& a_values, const any_const_view& b,
                 const any_const_view& b_values, const any_view& keys_out, const any_view& values_out,
                 const merge_options& options = {});

/// The `.workspace` that the same call to `merge` needs.
std::size_t merge_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                  const any_view& keys_out, const merge_options& options = {});

/// The `.workspace` that the same call to `merge_pairs` needs.
std::size_t merge_pairs_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& a_values,
                                        const any_const_view& b, const any_const_view& b_values,
                                        const any_view& keys_out, const any_view& values_out,
                                        const merge_options& options = {});

/// Waits, and throws value_error with the position of the first key that is out of order. Of the options, it reads only
/// `descending`.
void validate_sorted(const context& ctx, const any_const_view& keys, const merge_options& options = {});

}  // namespace lanewise
