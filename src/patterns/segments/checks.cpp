#include "patterns/segments/checks.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise {
namespace {

using detail::message;

void check_offsets(const context& ctx, const char* operation, const any_const_view& segments) {
  if (segments.type() != dtype::i64 && segments.type() != dtype::u64) {
    throw type_error(message(operation, ": segments is ", segments.type(), "; it must be i64 or u64"));
  }
  if (segments.size() == 0) throw value_error(message(operation, ": segments is empty; it starts with 0"));
  detail::check_input(ctx, operation, {"segments", segments});
  detail::check_dense(operation, {"segments", segments});
}

}  // namespace

patterns::segment_list patterns::checked_segments(const context& ctx, const char* operation,
                                                  const any_const_view& segments, std::optional<int> axis,
                                                  std::int64_t size, const char* items) {
  if (axis) throw value_error(message(operation, ": both axis and segments are given; give one"));
  check_offsets(ctx, operation, segments);
  if (segments.size() == 1 && size > 0) {
    throw value_error(message(operation, ": segments has one offset, for ", size, " ", items, "; add their end"));
  }
  return {static_cast<const std::int64_t*>(segments.data()), segments.size() - 1};
}

void patterns::check_segmented_output(const char* operation, const any_const_view& segments, const any_view& out) {
  detail::check_dense(operation, {"out", out});
  detail::check_disjoint(operation, {"segments", segments}, {"out", out});
}

void validate_segments(const context& ctx, const any_const_view& segments, std::int64_t size) {
  constexpr const char* operation = "validate_segments";
  check_offsets(ctx, operation, segments);
  ctx.backend().refuse_capture(operation);
  std::vector<std::int64_t> offsets(segments.size());
  ctx.backend().copy(segments.data(), offsets.data(), offsets.size() * sizeof(std::int64_t));
  ctx.synchronize();
  if (offsets.front() != 0) throw value_error(message(operation, ": offset 0 is ", offsets.front(), "; it must be 0"));
  if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    throw value_error(message(operation, ": offset ", fall - offsets.begin(), " is ", *fall, ", after ", fall[-1],
                              "; offsets must not decrease"));
  }
  if (offsets.back() != size) {
    throw value_error(message(operation, ": the last offset is ", offsets.back(), "; it must be the size, ", size));
  }
}

}  // namespace lanewise
