#include <lanewise/error.hpp>
#include <lanewise/transpose.hpp>

#include <algorithm>
#include <array>

#include "patterns/transpose/checks.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::transpose {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "transpose";

void check_pair(const argument& in, const argument& out, bool channels) {
  if (in.type && out.type && in.type != out.type) {
    throw type_error(message(operation, ": out has items of ", *out.type, " and in has items of ", *in.type,
                             "; they must be the same"));
  }
  std::array<std::int64_t, max_rank> storage{};
  std::ranges::copy(in.extents, storage.begin());
  const std::span wanted(storage.data(), in.extents.size());
  swap_sides(wanted, channels);
  if (!std::ranges::equal(out.extents, wanted)) {
    throw value_error(message(operation, ": out has shape ", out.extents, "; transposing shape ", in.extents, " needs ",
                              std::span<const std::int64_t>(wanted)));
  }
  if (overlap(in, out)) {
    throw value_error(message(operation, ": in and out overlap; give each its own memory, or call transpose_in_place"));
  }
}

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const argument& in, const argument& out, const transpose_options& options) {
  stack_of(operation, in, options.channels);  // The other checks count on its axes.
  check_input(ctx, operation, in.of_any_type());
  check_output(ctx, operation, out.of_any_type());
  check_pair(in, out, options.channels);
  check_workspace(operation, options.workspace, {in, out});
  const problem job = problem_of(operation, in, out, options);
  return [job, chosen = plan(ctx, operation, rungs(), options.variant, job)](call& run) {
    if (job.batches > 0) chosen.run(run, job);
  };
}

}  // namespace
}  // namespace lanewise::patterns::transpose

namespace lanewise {

using patterns::transpose::body_of;

void detail::transpose_items(const context& ctx, const argument& in, const argument& out,
                             const transpose_options& options) {
  execute(ctx, "transpose", options.workspace, body_of(ctx, in, out, options));
}

std::size_t detail::bytes_to_transpose(const context& ctx, const argument& in, const argument& out,
                                       const transpose_options& options) {
  return workspace_bytes(ctx, body_of(ctx, in, out, options));
}

void transpose(const context& ctx, const any_const_view& in, const any_view& out, const transpose_options& options) {
  detail::transpose_items(ctx, {"in", in}, {"out", out}, options);
}

std::size_t transpose_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                      const transpose_options& options) {
  return detail::bytes_to_transpose(ctx, {"in", in}, {"out", out}, options);
}

}  // namespace lanewise
