// Reduces lines of any shape and stride with walkers (walk.cuh), on the same binary tree as reduce_tiles.cuh.
#pragma once

#include <lanewise/detail/walk.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Writes one state for each walker to `chunk_results` if that is given, or else each line's result to `out`.
template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::threads)
    reduce_walk_kernel(const Fold fold, const typename Fold::input* in, const typename Fold::state* states,
                       typename Fold::output* out, typename Fold::state* chunk_results,
                       const __grid_constant__ reduce_layout layout, const walk plan) {
  using state = typename Fold::state;
  constexpr int items = Policy::items_per_step;
  const walker me = plan.mine();
  const std::int64_t line_start = offset_of(layout.in.start, me.line);

  // Like the digits of a binary counter: while bit k of the step number is set, subtrees[k] covers 2^k steps.
  state subtrees[Policy::most_steps_log2 + 1];
  for (int step = 0; step < plan.steps; ++step) {
    state lifted[items];
    const std::int64_t first = me.begin + (step * plan.width + me.lane) * items;
    load_step(lifted, fold, in, states, line_start, layout.in.item, first, 1, me.end);
    state value = warp_fold(fold_pairwise<items>(lifted, fold), fold, plan.width);
    int level = 0;
#pragma unroll 1
    for (; (step >> level & 1) != 0; ++level) value = fold(subtrees[level], value);
    subtrees[level] = value;
  }

  state total = fold.identity;
#pragma unroll 1
  for (int level = 0; plan.steps >> level != 0; ++level) {
    if ((plan.steps >> level & 1) != 0) total = fold(subtrees[level], total);
  }
  if (!me.active || me.lane != 0) return;
  if (chunk_results != nullptr) {
    chunk_results[me.number] = total;
  } else {
    out[offset_of(layout.out, me.line)] = fold.finish(total);
  }
}

template <class Policy, class Fold>
void reduce_walk(call& run, const Fold& fold, const typename Fold::input* in, typename Fold::output* out,
                 reduce_layout layout) {
  using state = typename Fold::state;
  const state* states = nullptr;
  do {
    const walk plan = walk::plan<Policy, Fold>(run.limits(), layout.in, false);
    state* chunk_results = plan.chunks > 1 ? run.scratch<state>(plan.walkers()) : nullptr;
    launch(run, reduce_walk_kernel<Fold, Policy>, plan.shape<Policy>(), fold, in, states, out, chunk_results, layout,
           plan);
    states = chunk_results;
    layout.in = plan.results();
  } while (states != nullptr);
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
