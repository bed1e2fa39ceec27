// The `.clipped` option of the patterns that write pixels.
#pragma once

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include "runtime/message.hpp"

namespace lanewise::patterns {

/// Does nothing if the option is not given.
inline void check_clip_counter(const context& ctx, const char* operation, const any_view& clipped,
                               const detail::argument& in, const detail::argument& out,
                               const view<std::byte>& workspace) {
  if (!clipped.given()) return;
  if (clipped.type() != dtype::i64 && clipped.type() != dtype::u64)
    throw type_error(detail::message(operation, ": clipped is ", clipped.type(), "; it must be i64 or u64"));
  const detail::argument count("clipped", clipped);
  check_size(operation, count, 1, "for the number of results that do not fit");
  check_output(ctx, operation, count);
  check_disjoint(operation, in, count);
  check_disjoint(operation, out, count);
  detail::check_workspace(operation, workspace, {count});
}

}  // namespace lanewise::patterns
