// Transpose, to another array or in place, for items of 1 to 16 bytes. See docs/transpose.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/arrays.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace lanewise {

struct transpose_options {
  bool channels = false;  ///< The last axis is part of the item, as the colours of a pixel are. It must be dense.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Swaps the last two axes; those before them are batches. `in` and `out` have one type and any strides, and do not
/// overlap. Items keep their bits.
void transpose(const context& ctx, const any_const_view& in, const any_view& out,
               const transpose_options& options = {});

/// The same in the matrix's own memory, of which it returns a view with the new shape. Square matrices may have any
/// strides and take no scratch. Others must be dense, and take under 5% of the array or 256 KiB, whichever is more.
any_view transpose_in_place(const context& ctx, const any_view& matrix, const transpose_options& options = {});

/// The `.workspace` that the same call to `transpose` needs.
std::size_t transpose_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                      const transpose_options& options = {});

/// The `.workspace` that the same call to `transpose_in_place` needs.
std::size_t transpose_in_place_workspace_bytes(const context& ctx, const any_view& matrix,
                                               const transpose_options& options = {});

namespace detail {

template <class T>
concept transposable = std::is_trivially_copyable_v<T> && !std::is_const_v<T> && sizeof(T) <= 16;

void transpose_items(const context& ctx, const argument& in, const argument& out, const transpose_options& options);
void transpose_items_in_place(const context& ctx, const argument& matrix, const transpose_options& options);
std::size_t bytes_to_transpose(const context& ctx, const argument& in, const argument& out,
                               const transpose_options& options);
std::size_t bytes_to_transpose_in_place(const context& ctx, const argument& matrix, const transpose_options& options);

/// Swaps the rows and the columns in a shape, and returns whether that changed it.
inline bool swap_sides(std::span<std::int64_t> extents, bool channels) {
  const std::size_t rows = extents.size() - (channels ? 3 : 2);
  std::swap(extents[rows], extents[rows + 1]);
  return extents[rows] != extents[rows + 1];
}

}  // namespace detail

// The same four for a type of your own.

template <detail::transposable T, int Rank>
void transpose(const context& ctx, const std::type_identity_t<view<const T, Rank>>& in, const view<T, Rank>& out,
               const transpose_options& options = {}) {
  detail::transpose_items(ctx, {"in", in}, {"out", out}, options);
}

template <detail::transposable T, int Rank>
view<T, Rank> transpose_in_place(const context& ctx, const view<T, Rank>& matrix,
                                 const transpose_options& options = {}) {
  detail::transpose_items_in_place(ctx, {"matrix", matrix}, options);
  auto extents = matrix.extents();
  return detail::swap_sides(extents, options.channels) ? view<T, Rank>(matrix.data(), extents) : matrix;
}

template <detail::transposable T, int Rank>
std::size_t transpose_workspace_bytes(const context& ctx, const std::type_identity_t<view<const T, Rank>>& in,
                                      const view<T, Rank>& out, const transpose_options& options = {}) {
  return detail::bytes_to_transpose(ctx, {"in", in}, {"out", out}, options);
}

template <detail::transposable T, int Rank>
std::size_t transpose_in_place_workspace_bytes(const context& ctx, const view<T, Rank>& matrix,
                                               const transpose_options& options = {}) {
  return detail::bytes_to_transpose_in_place(ctx, {"matrix", matrix}, options);
}

}  // namespace lanewise
