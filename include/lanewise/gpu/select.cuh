// For nvcc: the shipped select with your own type and predicate. See docs/select.md.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/select_checks.hpp>
#include <lanewise/detail/select_tiles.cuh>
#include <lanewise/gpu/options.hpp>

namespace lanewise::gpu {

struct select_if_options {
  view<std::byte> workspace{};
};

}  // namespace lanewise::gpu

namespace lanewise::detail::inline LANEWISE_BACKEND {

inline constexpr const char* select_if_name = "gpu::select_if";

/// Checks the call, and returns the code that runs it.
template <class In, class Out, class Predicate>
auto select_if_body(const context& ctx, const In& in, const Out& out, const any_view& count, Predicate predicate,
                    const gpu::select_if_options& options) {
  using T = value_of<In>;
  static_assert(std::is_same_v<T, value_of<Out>>, "in and out must have the same type");
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>,
                "items are moved as bytes, so their type must be trivially copyable and default-constructible");
  static_assert(sizeof(T) <= 128, "a thread keeps several items in registers, so an item may have at most 128 bytes");
  require_gpu(ctx, select_if_name);
  check_selection(ctx, select_if_name, {"in", in}, {"out", out}, count, options.workspace);
  check_dense(select_if_name, {"in", in});
  const select_arrays<T> arrays{in.data(), in.size(), out.data(), static_cast<std::int64_t*>(count.data())};
  return [=](call& run) { select_tiles(run, by_predicate<Predicate>{predicate}, arrays); };
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// As lanewise::select, for dense views, buffers or spans of one type. `predicate(item)` runs on the device. It sees
/// only items of `in`, but in any order and some more than once.
template <class In, class Out, class Predicate>
void select_if(const context& ctx, const In& in, Out&& out, const any_view& count, Predicate predicate,
               const select_if_options& options = {}) {
  detail::execute(ctx, detail::select_if_name, options.workspace,
                  detail::select_if_body(ctx, view(in), view(out), count, predicate, options));
}

/// The `.workspace` that the same call to `select_if` needs.
template <class In, class Out, class Predicate>
std::size_t select_if_workspace_bytes(const context& ctx, const In& in, Out&& out, const any_view& count,
                                      Predicate predicate, const select_if_options& options = {}) {
  return detail::workspace_bytes(ctx, detail::select_if_body(ctx, view(in), view(out), count, predicate, options));
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
