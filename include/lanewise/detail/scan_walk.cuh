// Scans lines of any shape and stride with walkers (walk.cuh). Lines that are cut into chunks take three passes: the
// chunks' totals, a scan of those, and then the chunks themselves, each starting from the total before it.
#pragma once

#include <lanewise/detail/walk.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

template <class Fold>
struct scan_walk_arrays {
  const typename Fold::input* in;
  typename Fold::output* out;
  typename Fold::state* states;  ///< If given, these are scanned in place, and `in` and `out` are not used.
  typename Fold::state* chunk_totals;
};

/// With `totals_only`, writes the chunks' totals and nothing else. Otherwise it starts from them, if they are given.
template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::threads)
    scan_walk_kernel(const Fold fold, const scan_walk_arrays<Fold> arrays, const __grid_constant__ scan_layout layout,
                     const walk plan, bool exclusive, bool totals_only) {
  using state = typename Fold::state;
  constexpr int items = Policy::items_per_step;
  const walker me = plan.mine();
  const std::int64_t in_start = offset_of(layout.in.start, me.line);
  const std::int64_t out_start = offset_of(layout.out.start, me.line);

  state carry = fold.identity;
  if (me.active && !totals_only && arrays.chunk_totals != nullptr) carry = arrays.chunk_totals[me.number];
  for (int step = 0; step < plan.steps; ++step) {
    state values[items];
    const std::int64_t first = me.begin + step * plan.width * items + me.lane;
    load_step(values, fold, arrays.in, arrays.states, in_start, layout.in.item, first, plan.width, me.end);
    // Kogge-Stone across the walker, for all the items at once.
#pragma unroll 1
    for (int distance = 1; distance < plan.width; distance *= 2) {
#pragma unroll
      for (state& value : values) {
        const state earlier = shuffle_up(value, distance);
        if (me.lane >= distance) value = fold(earlier, value);
      }
    }
#pragma unroll
    for (state& value : values) {
      const state total = shuffle_from(value, plan.width - 1, plan.width);
      if (exclusive) value = shuffle_up(value, 1);
      value = exclusive && me.lane == 0 ? carry : fold(carry, value);
      carry = fold(carry, total);
    }
    if (totals_only) continue;
#pragma unroll
    for (int item = 0; item < items; ++item) {
      const std::int64_t index = first + item * plan.width;
      if (index >= me.end) break;
      const std::int64_t offset = out_start + offset_of(layout.out.item, index);
      if (arrays.states != nullptr) {
        arrays.states[offset] = values[item];
      } else {
        arrays.out[offset] = fold.finish(values[item]);
      }
    }
  }
  if (totals_only && me.active && me.lane == 0) arrays.chunk_totals[me.number] = carry;
}

template <class Policy, class Fold>
void scan_walk(call& run, const Fold& fold, scan_walk_arrays<Fold> arrays, const scan_layout& layout, bool exclusive) {
  const walk plan = walk::plan<Policy, Fold>(run.limits(), layout.in, true);
  const auto kernel = scan_walk_kernel<Fold, Policy>;
  if (plan.chunks > 1) {
    arrays.chunk_totals = run.scratch<typename Fold::state>(plan.walkers());
    launch(run, kernel, plan.shape<Policy>(), fold, arrays, layout, plan, exclusive, true);
    scan_walk<Policy>(run, fold, {nullptr, nullptr, arrays.chunk_totals, nullptr}, {plan.results(), plan.results()},
                      true);
  }
  launch(run, kernel, plan.shape<Policy>(), fold, arrays, layout, plan, exclusive, false);
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
