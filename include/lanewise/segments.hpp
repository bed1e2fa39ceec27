// Segments: the `.segments` option of reduce, scan and sort. See docs/segments.md.
//
// The option is a dense i64 or u64 array of offsets on the device. Segment s is items `segments[s]` to
// `segments[s + 1] - 1` of the whole array, last index fastest, so the offsets run from 0 to the number of items and
// never decrease. A call cannot see that without waiting, so it is the caller's to ensure: with other offsets, it may
// read and write outside its arrays.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstdint>

namespace lanewise {

/// Waits, and throws value_error with the position unless the offsets run from 0 to `size` and never decrease.
void validate_segments(const context& ctx, const any_const_view& segments, std::int64_t size);

}  // namespace lanewise
