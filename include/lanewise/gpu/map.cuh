// For nvcc: the shipped map with your own function and types. See docs/map.md.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/map_checks.hpp>
#include <lanewise/detail/map_kernels.cuh>
#include <lanewise/gpu/options.hpp>

#include <utility>

namespace lanewise::detail::inline LANEWISE_BACKEND {

inline constexpr const char* map_input_names[] = {"input 1", "input 2", "input 3", "input 4",
                                                  "input 5", "input 6", "input 7", "input 8"};

template <class T>
inline constexpr bool can_be_mapped = std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

/// Takes views, on any device that runs this back end's kernels.
template <std::size_t... Index, class Out, class Function, class... In>
void map_views(const context& ctx, std::index_sequence<Index...>, const Out& out, const Function& function,
               const In&... in) {
  static_assert(sizeof...(In) >= 1 && sizeof...(In) <= std::size(map_input_names), "a map takes 1 to 8 inputs");
  static_assert(!std::is_const_v<std::remove_pointer_t<decltype(out.data())>>, "out, which comes first, is written");
  static_assert((can_be_mapped<value_of<Out>> && ... && can_be_mapped<value_of<In>>),
                "items are moved as bytes, so their types must be trivially copyable and default-constructible");
  const argument arrays[] = {{"out", out}, {map_input_names[Index], in}...};
  placed<void> places[1 + sizeof...(In)] = {};
  const map_shape common = check_map(ctx, "gpu::map", arrays, places);
  execute(ctx, "gpu::map", {}, [&](const call& run) {
    launch_map(run, common, function, places[0].template as<value_of<Out>>(),
               places[1 + Index].template as<const value_of<In>>()...);
  });
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND

namespace lanewise::gpu::inline LANEWISE_BACKEND {

/// out = function(inputs...), item by item, for views, buffers or spans. Their types may differ; shapes, strides and
/// overlap are as for lanewise::add. `function` runs on the device, once for each item of `out` and in any order, and
/// its result is cast to the type of `out`.
template <class Out, class Function, class... In>
void map(const context& ctx, Out&& out, Function function, const In&... inputs) {
  detail::require_gpu(ctx, "gpu::map");
  detail::map_views(ctx, std::index_sequence_for<In...>{}, view(out), function, view(inputs)...);
}

}  // namespace lanewise::gpu::inline LANEWISE_BACKEND
