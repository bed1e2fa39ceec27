// How reduce and scan share out lines that tiles do not suit: short ones, strided ones, and the columns of a matrix.
//
// A walker is a group of neighbouring lanes that steps along one chunk of one line. Neighbouring walkers take
// neighbouring lines, so loads coalesce either way: along a row with wide walkers, across columns with single lanes.
// Lines are cut into chunks only when there are too few of them to fill the GPU.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct walk_policy {
  static constexpr int threads = 256;
  static constexpr int items_per_step = 8;  ///< For each lane. A power of two.
  static constexpr int least_steps = 4;     ///< A shorter chunk is not worth another launch. A power of two.
  static constexpr int most_steps_log2 = 14;
};

/// Tiles take dense lines at even distances, unless there are many and each would leave most of a tile empty.
inline bool suits_tiles(const device_limits& limits, const lines& some, int tile_items) {
  return some.item.dense() && some.start.rank == 1 && some.length > 0 &&
         (some.count <= limits.processors || 2 * some.length >= tile_items);
}

struct walker {
  bool active;  ///< Lanes past the last walker still take part in shuffles.
  int lane;     ///< Within the walker.
  std::int64_t number;
  std::int64_t line;
  std::int64_t begin;
  std::int64_t end;
};

struct walk {
  std::int64_t line_count;
  std::int64_t length;
  int width;  ///< Lanes in a walker.
  int steps;
  std::int64_t chunk_length;  ///< A power of two.
  std::int64_t chunks;

  template <class Policy, class Fold>
  static walk plan(const device_limits& limits, const lines& in, bool writes_items) {
    const auto magnitude = [](std::int64_t stride) { return larger(stride, -stride); };
    const bool across = in.count > 1 && magnitude(in.start.inner_stride()) < magnitude(in.item.inner_stride());
    const std::int64_t neighbours = across ? in.start.extents[in.start.rank - 1] : 1;
    // Narrow walkers write parts of sectors, which costs more than leaving half of each step empty.
    const std::int64_t full_width = power_of_two_above(divide_up(in.length, Policy::items_per_step));
    const std::int64_t useful_width =
        writes_items && full_width < 8 && 2 * in.length > Policy::items_per_step ? 2 * full_width : full_width;
    const std::int64_t width =
        smaller(power_of_two_below(warp_size / larger<std::int64_t>(neighbours, 1)), useful_width);
    const std::int64_t step_length = width * Policy::items_per_step;
    const std::int64_t line_steps = divide_up(in.length, step_length);

    // Chunks cost a second pass, so a quarter of the GPU's threads will do without them.
    const std::int64_t full = std::int64_t{limits.processors} * limits.threads_per_processor;
    const std::int64_t threads = larger<std::int64_t>(in.count * width, 1);
    // Each chunk leaves a state in scratch, which must stay under 1% of the input plus a constant.
    const std::int64_t scratch_bytes = (512 << 10) + in.count * in.length * sizeof(typename Fold::input) / 128;
    const std::int64_t affordable = scratch_bytes / sizeof(typename Fold::state) / larger<std::int64_t>(in.count, 1);
    const std::int64_t wanted =
        4 * threads >= full ? 1 : clamped<std::int64_t>(affordable, 1, divide_up(2 * full, threads));
    const std::int64_t steps = clamped<std::int64_t>(power_of_two_above(divide_up(line_steps, wanted)),
                                                     Policy::least_steps, 1 << Policy::most_steps_log2);
    return {.line_count = in.count,
            .length = in.length,
            .width = static_cast<int>(width),
            .steps = static_cast<int>(smaller(steps, line_steps)),
            .chunk_length = steps * step_length,
            .chunks = larger<std::int64_t>(divide_up(line_steps, steps), 1)};
  }

  std::int64_t walkers() const { return line_count * chunks; }

  template <class Policy>
  launch_shape shape() const {
    return {divide_up(walkers() * width, Policy::threads), Policy::threads};
  }

  /// One value for each walker, seen as lines again.
  lines results() const {
    return {
        .count = line_count, .length = chunks, .start = {1, {line_count}, {1}}, .item = {1, {chunks}, {line_count}}};
  }

  __device__ walker mine() const {
    const std::int64_t number = std::int64_t{blockIdx.x} * (blockDim.x / width) + threadIdx.x / width;
    const bool active = number < line_count * chunks;
    const std::int64_t chunk = chunks == 1 || !active ? 0 : number / line_count;
    const std::int64_t begin = chunk * chunk_length;
    return {.active = active,
            .lane = static_cast<int>(threadIdx.x) & (width - 1),
            .number = number,
            .line = active ? number - chunk * line_count : 0,
            .begin = begin,
            .end = active ? smaller(begin + chunk_length, length) : 0};
  }
};

// A call, and not inline: its divisions are long, and only views whose items no single stride describes need them.
__device__ __noinline__ inline std::int64_t offset_in_many_dimensions(const index_map& map, std::int64_t index) {
  return map(index);
}

__device__ inline std::int64_t offset_of(const index_map& map, std::int64_t index) {
  return map.rank == 1 ? index * map.strides[0] : offset_in_many_dimensions(map, index);
}

/// Fills `items` from indices `first`, `first + spacing` and so on of a line, with `padding` from index `end` on.
template <class T, int Count>
__device__ void load_strided(T (&items)[Count], const T* line, const index_map& map, std::int64_t first, int spacing,
                             std::int64_t end, const T& padding) {
  if (map.rank == 1 && first + (Count - 1) * spacing < end) {
    const T* address = line + first * map.strides[0];
#pragma unroll
    for (int item = 0; item < Count; ++item) items[item] = address[item * (spacing * map.strides[0])];
    return;
  }
#pragma unroll
  for (int item = 0; item < Count; ++item) {
    const std::int64_t index = first + item * spacing;
    items[item] = index < end ? line[offset_of(map, index)] : padding;
  }
}

/// Loads and lifts one lane's items for a step. A later pass reads `states` that an earlier one left, in place of `in`:
/// a branch costs less to compile than a second kernel.
template <class Fold, int Count>
__device__ void load_step(typename Fold::state (&lifted)[Count], const Fold& fold, const typename Fold::input* in,
                          const typename Fold::state* states, std::int64_t line_start, const index_map& map,
                          std::int64_t first, int spacing, std::int64_t end) {
  if (states != nullptr) {
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      const std::int64_t index = first + item * spacing;
      lifted[item] = index < end ? states[line_start + index * map.strides[0]] : fold.identity;
    }
    return;
  }
  typename Fold::input items[Count];
  load_strided(items, in + line_start, map, first, spacing, end, fold.padding());
#pragma unroll
  for (int item = 0; item < Count; ++item) lifted[item] = fold.lift(items[item], first + item * spacing);
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
