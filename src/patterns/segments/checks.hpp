// What a call can check of its `.segments` without reading them.
#pragma once

#include <lanewise/segments.hpp>

#include <optional>

#include "patterns/segments/shares.hpp"

namespace lanewise::patterns {

/// `segments` is given, and cuts up `size` of what messages call `items`.
segment_list checked_segments(const context& ctx, const char* operation, const any_const_view& segments,
                              std::optional<int> axis, std::int64_t size, const char* items = "items");

/// The output of a call with segments is dense, and apart from them.
void check_segmented_output(const char* operation, const any_const_view& segments, const any_view& out);

}  // namespace lanewise::patterns
