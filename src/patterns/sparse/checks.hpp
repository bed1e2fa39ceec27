// Checks on the arrays and sizes that sparse matrices and graphs are made from.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/arrays.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/array.hpp"

namespace lanewise::patterns {

/// The array is a dense vector with an address.
void check_vector(const char* operation, const detail::argument& array);

/// Two such vectors have one type, which is i32 or i64.
void check_index_vectors(const char* operation, const detail::argument& first, const detail::argument& second);

/// A copy on the context's device, of a vector that is on the host or the device. The copy is only enqueued.
array copy_onto(const context& ctx, const any_const_view& items);

/// Waits, and throws value_error with the position of the first index that is not from 0 to `count` - 1. The indices
/// are on the device. `things` is what they number, such as "rows".
void check_indices(const context& ctx, const char* operation, const char* name, const any_const_view& indices,
                   std::int64_t count, const char* things);

/// The same for offsets, which must run from 0 to `entries` and never decrease.
void check_offsets(const context& ctx, const char* operation, const any_const_view& offsets, std::int64_t entries);

/// Throws memory_error unless the device has that many bytes free. They may be more than an integer can count.
void check_room(const context& ctx, const char* operation, double bytes, const std::string& subject, const char* cure);

}  // namespace lanewise::patterns
