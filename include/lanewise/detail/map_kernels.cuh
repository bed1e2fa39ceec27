// The shipped map: out = function(inputs...), for any types. It has a kernel for dense arrays, one for a dense output
// with strided or broadcast inputs, and one for all the rest. None takes scratch.
//
// Blocks are small and do one round each. They start in order, so the whole GPU moves through memory as one front.
#pragma once

#include <lanewise/detail/map_packs.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct map_policy {
  static constexpr int threads = 128;
  /// Warps start at multiples of this in the output, so no two write parts of one cache line.
  static constexpr int line_bytes = 128;
  static constexpr int patch_threads = 256;
  static constexpr int patch_bytes_per_thread = 16;
  /// Threads side by side in a patch with a transposed input. A warp then covers four rows.
  static constexpr int crosswise_threads = 8;
};

template <int Count, class Out, class Function, class... In>
__device__ void store_results(Out* out, Function& function, const unpacked<In, Count>&... in) {
  unpacked<Out, Count> results;
#pragma unroll
  for (int item = 0; item < Count; ++item) results.items[item] = static_cast<Out>(function(in.items[item]...));
  // Whole items lead to a pack's boundary unless their type is aligned to less than its size.
  if (alignof(Out) == sizeof(Out) || pack<Out, Count>::aligned(out)) {
    pack<Out, Count>::of(results).store(out);
  } else {
#pragma unroll
    for (int item = 0; item < Count; ++item) out[item] = results.items[item];
  }
}

template <int Count, class Out, class Function, class... In>
__device__ void finish_pack(Out* out, Function& function, const arriving<In, Count>&... in) {
  store_results<Count>(out, function, in.items()...);
}

/// The index of a thread's first item. The grid starts `lead` items before the arrays do.
template <int Count>
__device__ std::int64_t first_of_thread(int lead) {
  return (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * Count - lead;
}

/// Within `margin` items of an end, the packs around a misaligned input's items might leave its array.
template <int Count, class Function, class Out, class... In>
__global__ void map_dense(Function function, std::int64_t size, int lead, int margin, Out* out, const In*... in) {
  const std::int64_t first = first_of_thread<Count>(lead);
  if (first >= margin && first + Count + margin <= size) {
    return finish_pack<Count>(out + first, function, arriving<In, Count>::neighbours(in + first)...);
  }
#pragma unroll 1
  for (std::int64_t index = larger<std::int64_t>(first, 0); index < smaller(first + Count, size); ++index) {
    out[index] = static_cast<Out>(function(in[index]...));
  }
}

template <int Count, class Function, class Out, class... In>
__global__ void map_broadcast(Function function, std::int64_t size, int lead, Out* out, planes<In>... in) {
  const std::int64_t first = first_of_thread<Count>(lead);
  if (first >= 0 && first + Count <= size)
    return finish_pack<Count>(out + first, function, in.template load<Count>(first)...);
#pragma unroll 1
  for (std::int64_t index = larger<std::int64_t>(first, 0); index < smaller(first + Count, size); ++index) {
    out[index] = static_cast<Out>(function(*in.find(index).address...));
  }
}

/// How a block's threads lie on the rows: 2^`across_bits` of them side by side.
struct patch_grid {
  std::int64_t rows, columns;
  unsigned patches_per_row;
  int across_bits;
};

/// The first `count` of a thread's items in one row, which are `step` columns apart.
template <int Count, class T>
__device__ unpacked<T, Count> load_spaced(const placed<const T>& array, std::int64_t first, int step, int count) {
  const T* address = array.first + array.place(first);
  const std::int64_t stride = step * array.place.inner_stride();
  unpacked<T, Count> loaded = {};
#pragma unroll
  for (int item = 0; item < Count; ++item) {
    if (item < count) loaded.items[item] = address[item * stride];
  }
  return loaded;
}

template <int Count, class Out, class Function, class... In>
__device__ void store_spaced(const placed<Out>& out, std::int64_t first, int step, int count, Function& function,
                             const unpacked<In, Count>&... in) {
  Out* address = out.first + out.place(first);
  const std::int64_t stride = step * out.place.inner_stride();
#pragma unroll
  for (int item = 0; item < Count; ++item) {
    if (item < count) address[item * stride] = static_cast<Out>(function(in.items[item]...));
  }
}

/// A block takes a patch of rows and columns, so it uses all of each sector whichever way an array runs.
template <int Count, class Function, class Out, class... In>
__global__ void map_patches(Function function, patch_grid grid, placed<Out> out, placed<const In>... in) {
  const int across = 1 << grid.across_bits;
  const std::int64_t row = std::int64_t{blockIdx.x / grid.patches_per_row} * (blockDim.x >> grid.across_bits) +
                           (threadIdx.x >> grid.across_bits);
  const std::int64_t column =
      std::int64_t{blockIdx.x % grid.patches_per_row} * across * Count + (threadIdx.x & (across - 1));
  if (row >= grid.rows || column >= grid.columns) return;
  const auto count =
      static_cast<int>(smaller<std::int64_t>(((grid.columns - column - 1) >> grid.across_bits) + 1, Count));
  const std::int64_t first = row * grid.columns + column;
  store_spaced<Count>(out, first, across, count, function, load_spaced<Count>(in, first, across, count)...);
}

template <class Policy, class Function, class Out, class... In>
void launch_patches(const call& run, const map_shape& common, const Function& function, const placed<Out>& out,
                    const placed<const In>&... in) {
  constexpr std::size_t item_bytes = (sizeof(Out) + ... + sizeof(In));
  constexpr int count = item_bytes > 64 ? 1 : clamped<int>(Policy::patch_bytes_per_thread / sizeof(Out), 4, 8);
  const std::int64_t rows = common.size / common.columns;
  const auto threads_for = [](std::int64_t wanted) {
    return power_of_two_above(static_cast<int>(smaller<std::int64_t>(wanted, Policy::patch_threads)));
  };
  int across = threads_for(divide_up(common.columns, count));
  if (common.crosswise)
    across = smaller(across, larger(Policy::crosswise_threads, Policy::patch_threads / threads_for(rows)));
  const std::int64_t per_row = divide_up(common.columns, across * count);
  launch(run, map_patches<count, Function, Out, In...>,
         {per_row * divide_up(rows, Policy::patch_threads / across), Policy::patch_threads}, function,
         {rows, common.columns, static_cast<unsigned>(per_row), bits_for(across)}, out, in...);
}

template <class Policy = map_policy, class Function, class Out, class... In>
void launch_map(const call& run, const map_shape& common, const Function& function, const placed<Out>& out,
                const placed<const In>&... in) {
  if (common.size == 0) return;
  const bool are_planes = (planes<In>::can_hold(in.place) && ...);
  if (common.crosswise || !out.place.dense() || !are_planes)
    return launch_patches<Policy>(run, common, function, out, in...);

  constexpr int count = items_per_map_thread<Out, In...>;
  const auto address_of = [](const void* items) { return reinterpret_cast<std::uintptr_t>(items); };
  const int lead = address_of(out.first) % Policy::line_bytes / sizeof(Out);
  const launch_shape grid{divide_up(lead + common.size, Policy::threads * count), Policy::threads};
  if ((in.place.dense() && ...)) {
    const bool in_line = (((address_of(in.first) - lead * sizeof(In)) % pack_bytes == 0) && ...);
    launch(run, map_dense<count, Function, Out, In...>, grid, function, common.size, lead, in_line ? 0 : count,
           out.first, in.first...);
  } else {
    launch(run, map_broadcast<count, Function, Out, In...>, grid, function, common.size, lead, out.first,
           planes<In>(in)...);
  }
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
