#include <lanewise/error.hpp>
#include <lanewise/transpose.hpp>

#include <algorithm>
#include <array>

#include "patterns/transpose/checks.hpp"
#include "patterns/transpose_in_place/problem.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::transpose_in_place {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "transpose_in_place";

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const argument& matrix, const transpose_options& options) {
  const transpose::stack all = transpose::stack_of(operation, matrix, options.channels);
  check_output(ctx, operation, matrix.of_any_type());
  check_workspace(operation, options.workspace, {matrix});
  problem job{all.item_bytes, all.batches, all.rows, all.columns, all.items, {options.block_size, options.tile}};
  if (!job.square() && !flat_map(matrix).dense()) {
    throw value_error(message(operation, ": matrix has shape ", matrix.extents, " and strides ", matrix.strides,
                              "; one that is not square must be dense, with the last index varying fastest"));
  }
  // A single row or column lies in memory as its transpose does.
  if (job.rows == 1 || job.columns == 1) job.rows = job.columns = 1;
  return [job, chosen = plan(ctx, operation, rungs(), options.variant, job)](call& run) {
    if (job.rows > 1) chosen.run(run, job);
  };
}

}  // namespace
}  // namespace lanewise::patterns::transpose_in_place

namespace lanewise {

using patterns::transpose_in_place::body_of;

void detail::transpose_items_in_place(const context& ctx, const argument& matrix, const transpose_options& options) {
  execute(ctx, "transpose_in_place", options.workspace, body_of(ctx, matrix, options));
}

std::size_t detail::bytes_to_transpose_in_place(const context& ctx, const argument& matrix,
                                                const transpose_options& options) {
  return workspace_bytes(ctx, body_of(ctx, matrix, options));
}

any_view transpose_in_place(const context& ctx, const any_view& matrix, const transpose_options& options) {
  detail::transpose_items_in_place(ctx, {"matrix", matrix}, options);
  std::array<std::int64_t, max_rank> storage{};
  std::ranges::copy(matrix.extents(), storage.begin());
  const std::span extents(storage.data(), matrix.extents().size());
  return detail::swap_sides(extents, options.channels) ? any_view(matrix.data(), matrix.type(), extents) : matrix;
}

std::size_t transpose_in_place_workspace_bytes(const context& ctx, const any_view& matrix,
                                               const transpose_options& options) {
  return detail::bytes_to_transpose_in_place(ctx, {"matrix", matrix}, options);
}

}  // namespace lanewise
