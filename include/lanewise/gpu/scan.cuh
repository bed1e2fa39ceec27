// For nvcc: the shipped scan with your own type and operator. See docs/scan.md.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/detail/arrays.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/fold.cuh>
#include <lanewise/detail/scan.cuh>
#include <lanewise/gpu/options.hpp>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Checks the call, and returns the code that runs it.
template <class In, class Out, class Combine>
auto scan_body(const context& ctx, const char* operation, const In& in, const Out& out, const value_of<In>& identity,
               Combine combine, const gpu::fold_options& options, bool exclusive) {
  require_gpu(ctx, operation);
  const operator_fold<value_of<In>, Combine> fold{identity, combine};
  const scan_layout layout = check_scan(ctx, operation, {"in", in}, {"out", out}, options.axis);
  check_workspace(operation, options.workspace, {{"in", in}, {"out", out}});
  return [=](call& run) { scan_lines(run, fold, in.data(), out.data(), layout, exclusive); };
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// As lanewise::inclusive_scan, for views, buffers or spans of one type. `combine(earlier, later)` runs on the device.
/// It must be associative and leave a value as it is when `identity` is on either side; it need not commute.
template <class In, class Out, class Combine>
void inclusive_scan(const context& ctx, const In& in, Out&& out, const detail::value_of<In>& identity, Combine combine,
                    const fold_options& options = {}) {
  constexpr const char* operation = "gpu::inclusive_scan";
  detail::execute(ctx, operation, options.workspace,
                  detail::scan_body(ctx, operation, view(in), view(out), identity, combine, options, false));
}

/// The same, but out[i] leaves in[i] out, and out[0] is `identity`.
template <class In, class Out, class Combine>
void exclusive_scan(const context& ctx, const In& in, Out&& out, const detail::value_of<In>& identity, Combine combine,
                    const fold_options& options = {}) {
  constexpr const char* operation = "gpu::exclusive_scan";
  detail::execute(ctx, operation, options.workspace,
                  detail::scan_body(ctx, operation, view(in), view(out), identity, combine, options, true));
}

/// The `.workspace` that either scan needs for the same arguments.
template <class In, class Out, class Combine>
std::size_t scan_workspace_bytes(const context& ctx, const In& in, Out&& out, const detail::value_of<In>& identity,
                                 Combine combine, const fold_options& options = {}) {
  return detail::workspace_bytes(
      ctx, detail::scan_body(ctx, "gpu::scan", view(in), view(out), identity, combine, options, false));
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
