#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>
#include <lanewise/scan.hpp>

#include "patterns/scan/problem.hpp"
#include "patterns/segments/checks.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::scan {

ladder<problem> rungs();

namespace {

plan<problem> prepare(const context& ctx, bool exclusive, const any_const_view& in, const any_view& out,
                      const scan_options& options) {
  const char* operation = exclusive ? "exclusive_scan" : "inclusive_scan";
  if (options.op == op::argmin || options.op == op::argmax) {
    throw value_error(message(operation, ": op is ", options.op, "; a scan takes sum, min or max"));
  }
  check_fold_types(operation, options.op, in.type(), out.type());
  segment_list segments;
  if (options.segments.given()) {
    segments = checked_segments(ctx, operation, options.segments, options.axis, in.size());
    check_segmented_output(operation, options.segments, out);
    check_workspace(operation, options.workspace, {{"segments", options.segments}});
  }
  const problem job{.operation = options.op,
                    .exclusive = exclusive,
                    .in_type = in.type(),
                    .out_type = out.type(),
                    .in = in.data(),
                    .out = out.data(),
                    .layout = check_scan(ctx, operation, {"in", in}, {"out", out}, options.axis),
                    .rung = {options.block_size, options.tile},
                    .segments = segments};
  check_workspace(operation, options.workspace, {{"in", in}, {"out", out}});
  return {ctx, operation, rungs(), options.variant, job};
}

}  // namespace
}  // namespace lanewise::patterns::scan

namespace lanewise {

void inclusive_scan(const context& ctx, const any_const_view& in, const any_view& out, const scan_options& options) {
  patterns::scan::prepare(ctx, false, in, out, options).execute(options.workspace);
}

void exclusive_scan(const context& ctx, const any_const_view& in, const any_view& out, const scan_options& options) {
  patterns::scan::prepare(ctx, true, in, out, options).execute(options.workspace);
}

std::size_t scan_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                 const scan_options& options) {
  return detail::larger(patterns::scan::prepare(ctx, false, in, out, options).workspace_bytes(),
                        patterns::scan::prepare(ctx, true, in, out, options).workspace_bytes());
}

}  // namespace lanewise
