// For nvcc: the shipped reduce with your own type and operator. See docs/reduce.md.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/detail/arrays.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/fold.cuh>
#include <lanewise/detail/reduce.cuh>
#include <lanewise/gpu/options.hpp>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Checks the call, and returns the code that runs it.
template <class In, class Out, class Fold>
auto reduce_body(const context& ctx, const In& in, const Out& out, const Fold& fold, const gpu::fold_options& options) {
  require_gpu(ctx, "gpu::reduce");
  const reduce_layout layout = check_reduce(ctx, "gpu::reduce", {"in", in}, {"out", out}, options.axis);
  check_workspace("gpu::reduce", options.workspace, {{"in", in}, {"out", out}});
  return [=](call& run) { reduce_lines(run, fold, in.data(), out.data(), layout); };
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// As lanewise::reduce, for views, buffers or spans of one type. `combine(earlier, later)` runs on the device. It must
/// be associative and leave a value as it is when `identity` is on either side; it need not commute.
template <class In, class Out, class Combine>
void reduce(const context& ctx, const In& in, Out&& out, const detail::value_of<In>& identity, Combine combine,
            const fold_options& options = {}) {
  const detail::operator_fold<detail::value_of<In>, Combine> fold{identity, combine};
  detail::execute(ctx, "gpu::reduce", options.workspace, detail::reduce_body(ctx, view(in), view(out), fold, options));
}

/// The `.workspace` that the same call to `reduce` needs.
template <class In, class Out, class Combine>
std::size_t reduce_workspace_bytes(const context& ctx, const In& in, Out&& out, const detail::value_of<In>& identity,
                                   Combine combine, const fold_options& options = {}) {
  const detail::operator_fold<detail::value_of<In>, Combine> fold{identity, combine};
  return detail::workspace_bytes(ctx, detail::reduce_body(ctx, view(in), view(out), fold, options));
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
