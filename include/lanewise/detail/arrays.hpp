// Checks on the arrays of a call, whatever their item type. Each throws an error that says how to mend the call.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/lines.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

namespace lanewise::detail {

/// An array argument under the name that messages give it. It borrows the view's shape.
struct argument {
  const char* name;
  const void* data;
  std::size_t item_bytes;
  std::size_t item_alignment;
  std::span<const std::int64_t> extents;
  std::span<const std::int64_t> strides;
  std::optional<dtype> type{};  ///< If it is set, `check_input` refuses f16, bf16 and the complex types.

  template <class Void>
  argument(const char* label, const erased_view<Void>& array)
      : name(label),
        data(array.data()),
        item_bytes(size_of(array.type())),
        item_alignment(item_bytes),
        extents(array.extents()),
        strides(array.strides()),
        type(array.type()) {}

  template <class T, int Rank>
  argument(const char* label, const view<T, Rank>& array)
      : name(label),
        data(array.data()),
        item_bytes(sizeof(T)),
        item_alignment(alignof(T)),
        extents(array.extents()),
        strides(array.strides()) {
    check_shape(extents, strides.size());
  }

  std::int64_t size() const noexcept;

  /// For a pattern that takes f16 and bf16 too.
  argument of_any_type() const noexcept {
    argument same = *this;
    if (type == dtype::f16 || type == dtype::bf16) same.type.reset();
    return same;
  }

  /// For a pattern that takes c64 and c128 too.
  argument or_complex() const noexcept {
    argument same = *this;
    if (type == dtype::c64 || type == dtype::c128) same.type.reset();
    return same;
  }
};

/// The whole array as one line, last index fastest.
index_map flat_map(const argument& array);

/// Whether the ranges of addresses that they span meet, and whether they are the very same items in the same order.
bool overlap(const argument& first, const argument& second);
bool same_items(const argument& first, const argument& second);

/// The axis, counted from the first.
std::optional<int> checked_axis(const char* operation, const argument& array, std::optional<int> axis);

/// The context's device can read the array.
void check_input(const context& ctx, const char* operation, const argument& array);

/// The same, and no two of its items share an address.
void check_output(const context& ctx, const char* operation, const argument& array);

void check_dense(const char* operation, const argument& array);
void check_size(const char* operation, const argument& array, std::int64_t size, const char* reason);
void check_same_shape(const char* operation, const argument& array, const argument& model);
void check_disjoint(const char* operation, const argument& first, const argument& second);

/// The caller's workspace, if there is one, overlaps none of the arrays.
void check_workspace(const char* operation, const view<std::byte>& workspace, std::initializer_list<argument> arrays);

/// Returns whether they are the very same items in the same order. Any other overlap is refused.
bool check_same_or_disjoint(const char* operation, const argument& first, const argument& second);

/// All the checks on the arrays of a reduce or a scan, and where their items are.
reduce_layout check_reduce(const context& ctx, const char* operation, const argument& in, const argument& out,
                           std::optional<int> axis);
scan_layout check_scan(const context& ctx, const char* operation, const argument& in, const argument& out,
                       std::optional<int> axis);

}  // namespace lanewise::detail
