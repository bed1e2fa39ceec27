// Select, unique and run-length encoding: they keep some items, in their order. See docs/select.md.
//
// `in` may have any shape and strides, and is read last index fastest. `out` is dense, with the type of `in` and as
// many items, and may be `in` itself. The kept items go to its start with their bits unchanged, and the rest of it is
// not written. How many were kept goes to `count`, one i64 or u64 on the device, so no call waits.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise {

/// <, <=, ==, !=, >= and >.
enum class comparison : std::uint8_t { lt, le, eq, ne, ge, gt };

std::string_view name_of(comparison where) noexcept;

struct select_options {
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Keeps each item for which `item <where> value` holds. Any item fits a long double. Integers are compared with
/// `value` exactly, even if it is a fraction or lies outside their type; for floats it is first rounded to their type.
/// With a NaN on either side, only `ne` holds.
void select(const context& ctx, const any_const_view& in, const any_view& out, const any_view& count, comparison where,
            long double value, const select_options& options = {});

/// Keeps each item whose flag is not zero. `flags` has a u8 or i8 for each item, with any strides.
void select_flagged(const context& ctx, const any_const_view& in, const any_const_view& flags, const any_view& out,
                    const any_view& count, const select_options& options = {});

/// Keeps the first item of each run of equal neighbours, so sorted items lose all their repeats. As in a sort, -0.0
/// equals 0.0 and all NaNs are equal.
void unique(const context& ctx, const any_const_view& in, const any_view& out, const any_view& count,
            const select_options& options = {});

/// As `unique`, and also gives the length of each run. `lengths` is dense, with as many items as `in`. It is i64 or
/// u64, or i32 or u32 if that holds the number of items.
void run_length_encode(const context& ctx, const any_const_view& in, const any_view& out, const any_view& lengths,
                       const any_view& count, const select_options& options = {});

/// The `.workspace` that the same call to `select` needs.
std::size_t select_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const any_view& count, comparison where, long double value,
                                   const select_options& options = {});

/// The `.workspace` that the same call to `select_flagged` needs.
std::size_t select_flagged_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& flags,
                                           const any_view& out, const any_view& count,
                                           const select_options& options = {});

/// The `.workspace` that the same call to `unique` needs.
std::size_t unique_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const any_view& count, const select_options& options = {});

/// The `.workspace` that the same call to `run_length_encode` needs.
std::size_t run_length_encode_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                              const any_view& lengths, const any_view& count,
                                              const select_options& options = {});

}  // namespace lanewise
