// For nvcc: the shipped merge with your own type and comparator. See docs/merge.md.
#pragma once

#include <lanewise/gpu/comparison.cuh>
// The rest come after it, so that the message about the toolchain is the first.
#include <lanewise/detail/merge_tiles.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Each checks the call, and returns the code that runs it.
template <class A, class B, class Out, class Less>
auto merge_body(const context& ctx, const A& a, const B& b, const Out& out, Less less,
                const gpu::comparison_options& options) {
  constexpr const char* operation = "gpu::merge";
  require_gpu(ctx, operation);
  const merge_column keys{{"a", a}, {"b", b}, {"keys_out", out}};
  check_own_column<A, B, Out>(operation, {keys.a, keys.b});
  check_merge(ctx, operation, {keys}, options.workspace);
  return [=](call& run) {
    launch_merge<merge_policy, no_value>(run, a.data(), a.size(), b.data(), b.size(), out.data(), {}, less);
  };
}

template <class A, class AValues, class B, class BValues, class Out, class ValuesOut, class Less>
auto merge_body(const context& ctx, const A& a, const AValues& a_values, const B& b, const BValues& b_values,
                const Out& out, const ValuesOut& values_out, Less less, const gpu::comparison_options& options) {
  constexpr const char* operation = "gpu::merge_pairs";
  require_gpu(ctx, operation);
  const merge_column keys{{"a", a}, {"b", b}, {"keys_out", out}};
  const merge_column values{{"a_values", a_values}, {"b_values", b_values}, {"values_out", values_out}};
  check_own_column<A, B, Out>(operation, {keys.a, keys.b});
  check_own_column<AValues, BValues, ValuesOut>(operation, {values.a, values.b});
  check_merge(ctx, operation, {keys, values}, options.workspace);
  using value = value_of<AValues>;
  return [=](call& run) {
    launch_merge<merge_policy, value>(run, a.data(), a.size(), b.data(), b.size(), out.data(),
                                      {a_values.data(), b_values.data(), values_out.data(), sizeof(value)}, less);
  };
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// As lanewise::merge, for dense views, buffers or spans of one type. `less(x, y)` runs on the device, and only on keys
/// of the inputs. It must be a strict weak order, and both inputs must be sorted by it.
template <class A, class B, class Out, class Less>
void merge(const context& ctx, const A& a, const B& b, Out&& keys_out, Less less,
           const comparison_options& options = {}) {
  detail::execute(ctx, "gpu::merge", options.workspace,
                  detail::merge_body(ctx, view(a), view(b), view(keys_out), less, options));
}

/// Moves a value with each key.
template <class A, class AValues, class B, class BValues, class Out, class ValuesOut, class Less>
void merge_pairs(const context& ctx, const A& a, const AValues& a_values, const B& b, const BValues& b_values,
                 Out&& keys_out, ValuesOut&& values_out, Less less, const comparison_options& options = {}) {
  detail::execute(ctx, "gpu::merge_pairs", options.workspace,
                  detail::merge_body(ctx, view(a), view(a_values), view(b), view(b_values), view(keys_out),
                                     view(values_out), less, options));
}

/// The `.workspace` that the same call to `merge` needs.
template <class A, class B, class Out, class Less>
std::size_t merge_workspace_bytes(const context& ctx, const A& a, const B& b, Out&& keys_out, Less less,
                                  const comparison_options& options = {}) {
  return detail::workspace_bytes(ctx, detail::merge_body(ctx, view(a), view(b), view(keys_out), less, options));
}

/// The `.workspace` that the same call to `merge_pairs` needs.
template <class A, class AValues, class B, class BValues, class Out, class ValuesOut, class Less>
std::size_t merge_pairs_workspace_bytes(const context& ctx, const A& a, const AValues& a_values, const B& b,
                                        const BValues& b_values, Out&& keys_out, ValuesOut&& values_out, Less less,
                                        const comparison_options& options = {}) {
  return detail::workspace_bytes(ctx, detail::merge_body(ctx, view(a), view(a_values), view(b), view(b_values),
                                                         view(keys_out), view(values_out), less, options));
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
