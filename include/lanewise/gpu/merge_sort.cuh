// For nvcc: the shipped merge sort with your own type and comparator. See docs/merge_sort.md.
#pragma once

#include <lanewise/gpu/comparison.cuh>
// The rest come after it, so that the message about the toolchain is the first.
#include <lanewise/detail/merge_sort_tiles.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Each checks the call, and returns the code that runs it.
template <class In, class Out, class Less>
auto merge_sort_body(const context& ctx, const In& in, const Out& out, Less less,
                     const gpu::comparison_options& options) {
  constexpr const char* operation = "gpu::merge_sort";
  require_gpu(ctx, operation);
  const sort_column keys{{"keys", in}, {"keys_out", out}};
  check_own_column<In, Out>(operation, {keys.in});
  check_merge_sort(ctx, operation, {keys}, options.workspace);
  return [=](call& run) {
    launch_merge_sort<merge_sort_policy, no_value>(run, in.data(), out.data(), in.size(), {}, less);
  };
}

template <class In, class Values, class Out, class ValuesOut, class Less>
auto merge_sort_body(const context& ctx, const In& in, const Values& values_in, const Out& out,
                     const ValuesOut& values_out, Less less, const gpu::comparison_options& options) {
  constexpr const char* operation = "gpu::merge_sort_pairs";
  require_gpu(ctx, operation);
  const sort_column keys{{"keys", in}, {"keys_out", out}};
  const sort_column values{{"values", values_in}, {"values_out", values_out}};
  check_own_column<In, Out>(operation, {keys.in});
  check_own_column<Values, ValuesOut>(operation, {values.in});
  check_merge_sort(ctx, operation, {keys, values}, options.workspace);
  using value = value_of<Values>;
  return [=](call& run) {
    launch_merge_sort<merge_sort_policy, value>(run, in.data(), out.data(), in.size(),
                                                {values_in.data(), nullptr, values_out.data(), sizeof(value)}, less);
  };
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// As lanewise::merge_sort, for dense views, buffers or spans of one type. `less(x, y)` runs on the device, and only on
/// keys of the input. It must be a strict weak order.
template <class In, class Out, class Less>
void merge_sort(const context& ctx, const In& keys, Out&& keys_out, Less less, const comparison_options& options = {}) {
  detail::execute(ctx, "gpu::merge_sort", options.workspace,
                  detail::merge_sort_body(ctx, view(keys), view(keys_out), less, options));
}

/// Moves a value with each key.
template <class In, class Values, class Out, class ValuesOut, class Less>
void merge_sort_pairs(const context& ctx, const In& keys, const Values& values, Out&& keys_out, ValuesOut&& values_out,
                      Less less, const comparison_options& options = {}) {
  detail::execute(
      ctx, "gpu::merge_sort_pairs", options.workspace,
      detail::merge_sort_body(ctx, view(keys), view(values), view(keys_out), view(values_out), less, options));
}

/// The `.workspace` that the same call to `merge_sort` needs.
template <class In, class Out, class Less>
std::size_t merge_sort_workspace_bytes(const context& ctx, const In& keys, Out&& keys_out, Less less,
                                       const comparison_options& options = {}) {
  return detail::workspace_bytes(ctx, detail::merge_sort_body(ctx, view(keys), view(keys_out), less, options));
}

/// The `.workspace` that the same call to `merge_sort_pairs` needs.
template <class In, class Values, class Out, class ValuesOut, class Less>
std::size_t merge_sort_pairs_workspace_bytes(const context& ctx, const In& keys, const Values& values, Out&& keys_out,
                                             ValuesOut&& values_out, Less less,
                                             const comparison_options& options = {}) {
  return detail::workspace_bytes(
      ctx, detail::merge_sort_body(ctx, view(keys), view(values), view(keys_out), view(values_out), less, options));
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
