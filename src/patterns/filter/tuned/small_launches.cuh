// Which filters small.cuh is compiled for, and which calls it takes.
#pragma once

#include "patterns/filter/tuned/small.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

template <class Policy, class Filter>
bool try_small_filter(call& run, const problem& whole, const pass& job) {
  using T = typename Filter::item;
  const auto centred = [](const axis& along) { return along.count == Filter::side && along.before == Filter::radius; };
  if (job.in_type != dtype_of<T> || job.channels != Filter::channels || !centred(job.x) || !centred(job.y) ||
      whole.separable() != Filter::separable) {
    return false;
  }
  // So few items take as long as one thread does, so each gets its own: they are all frame.
  const bool all_frame = job.batch.size * job.y.size * job.row_items() <= Policy::most_items_one_by_one;
  if (!all_frame && (job.y.size < Policy::least_small_rows || job.row_items() < Policy::least_small_columns ||
                     !packed_in(job, Filter::columns) || !packed_out(job, Filter::columns))) {
    return false;
  }

  Filter filter{};
  bool has_zeros = false;
  for (int y = 0; y < (Filter::separable ? 2 : Filter::side); ++y) {
    const double* const row =
        !Filter::separable ? whole.weights + y * Filter::side : (y == 0 ? whole.x : whole.y).factors;
    for (int x = 0; x < Filter::side; ++x) has_zeros |= (filter.weights[y][x] = static_cast<float>(row[x])) == 0;
  }
  const bool may_meet_nan = std::is_floating_point_v<T> || static_cast<float>(job.fill) * 0 != 0;
  if (has_zeros && may_meet_nan && !Filter::skips_zeros) return false;

  small_tiling tiles{};
  tiles.job = job;
  if (!all_frame) {
    tiles.inside_rows = static_cast<int>((job.y.size - 2 * Filter::radius) / Filter::rows * Filter::rows);
    tiles.inside_packs = static_cast<int>((job.row_items() - Filter::halo) / Filter::columns - 1);
  }
  tiles.across_bits = Policy::small_across_bits;
  const std::int64_t in_frame =
      job.y.size * job.row_items() - std::int64_t{tiles.inside_rows} * tiles.inside_packs * Filter::columns;
  tiles.frame_blocks = static_cast<unsigned>(divide_up(in_frame, small_threads));
  tiles.across = divide_up(tiles.inside_packs + 1, 1 << tiles.across_bits);
  const unsigned down = divide_up(tiles.inside_rows / Filter::rows, small_threads >> tiles.across_bits);
  tiles.image_blocks = tiles.frame_blocks + tiles.across * down;
  launch(run, filter_small<Filter>, {tiles.image_blocks * job.batch.size, small_threads}, tiles, filter);
  return true;
}

template <class Policy, class T, int Channels, int... Radii>
bool try_small_filters(call& run, const problem& whole, const pass& job) {
  return ((try_small_filter<Policy, small_filter<T, Channels, Radii, false>>(run, whole, job) ||
           try_small_filter<Policy, small_filter<T, Channels, Radii, true>>(run, whole, job)) ||
          ...);
}

/// Returns whether it took the problem. The frame's items must be few enough to count in an int.
template <class Policy>
bool launch_small_filter(call& run, const problem& whole) {
  const pass job = pass_of(whole);
  if (job.in_type != job.out_type || job.z.size > 1 || job.z.count > 1 || job.layer.size > 1 ||
      larger(job.y.size, job.row_items()) > 1 << 24) {
    return false;
  }
  return try_small_filters<Policy, float, 1, 1, 2, 3>(run, whole, job) ||
         try_small_filters<Policy, std::uint16_t, 1, 1, 2>(run, whole, job) ||
         try_small_filters<Policy, std::uint8_t, 1, 1, 2>(run, whole, job) ||
         try_small_filters<Policy, std::uint8_t, 3, 1, 2>(run, whole, job) ||
         try_small_filters<Policy, std::uint8_t, 4, 1, 2>(run, whole, job);
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
