// Picks one of the tuned histogram's kernels by how many bins fit in shared memory, and launches it.
#pragma once

#include "patterns/histogram/counting.cuh"
#include "patterns/histogram/general.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

struct histogram_policy {
  static constexpr int threads = 1024;
  static constexpr int packs_in_flight = 6;
  static constexpr int copies_bytes = 32 << 10;  ///< More copies cost more to clear and add up than they save.
  static constexpr int most_slices = 4;

  static constexpr int tally_items = 8;
  static constexpr int cache_slots = 4096;
  static constexpr int tiles_per_cache = 8;
};

/// Enough blocks to fill the GPU, but no more than there are tiles, and none so few that a 32-bit counter could wrap.
inline std::int64_t block_count(std::int64_t size, int tile_items, int resident) {
  return larger(smaller<std::int64_t>(divide_up(size, tile_items), resident), divide_up(size, INT32_MAX));
}

template <class Policy>
int copies_for(int bins, int counter_bytes, int room) {
  return smaller(power_of_two_below(smaller(Policy::copies_bytes, room) / counter_bytes / bins), warp_size);
}

template <class Policy, class T>
constexpr int counting_tile = Policy::threads * pack<T>::count;

template <class Policy, class Counters, class T>
void launch_even(call& run, const problem& job, const T* values, const any_bins<T>& bins, const window& shape) {
  const int shared_bytes = Counters::words_for(shape) * static_cast<int>(sizeof(unsigned));
  const int teams = larger(run.limits().processors / shape.slices, 1);
  launch(run, count_even<T, Counters, Policy>,
         {block_count(job.size, larger(counting_tile<Policy, T>, shape.bins / 2), teams) * shape.slices,
          Policy::threads, shared_bytes},
         values, job.size, bins.even, shape, static_cast<total_count*>(job.counts));
}

template <class Policy, class Amount, class T>
void launch_general(call& run, const problem& job, const T* values, const any_bins<T>& bins) {
  constexpr int amount_bytes = sizeof(Amount);
  const int room = dynamic_shared_limit(run) - bins.tree_bytes();
  tally_shape shape{job.bins, copies_for<Policy>(job.bins, amount_bytes, room), false};
  if (job.bins > room / amount_bytes) {
    shape = {smaller(Policy::cache_slots, power_of_two_below<int>(room / (amount_bytes + sizeof(int)))), 1, true};
  }
  const tally<Amount> sums{shape, static_cast<typename tally<Amount>::total*>(job.counts)};
  const int shared_bytes = sums.shared_bytes() + bins.tree_bytes();
  const any_weights weights{job.weighted ? job.weights.dense(run) : nullptr, job.weights.type == dtype::f32};
  launch(run, tally_values<T, Amount, Policy>,
         {block_count(job.size, Policy::threads * Policy::tally_items, run.limits().processors), Policy::threads,
          shared_bytes},
         values, weights, job.size, bins, sums);
}

template <class Policy, class T>
void launch_for_type(call& run, const problem& job) {
  const auto* values = static_cast<const T*>(job.values.dense(run));
  const auto bins = any_bins<T>::make(run, job);
  if (job.weighted) return launch_general<Policy, double>(run, job, values, bins);

  if constexpr (sizeof(T) == 1) {
    launch(run, count_bytes<T, Policy>,
           {block_count(job.size, counting_tile<Policy, T>, run.limits().processors), Policy::threads},
           reinterpret_cast<const std::uint8_t*>(values), job.size, bins, static_cast<total_count*>(job.counts));
  } else {
    const int words = dynamic_shared_limit(run) / static_cast<int>(sizeof(unsigned));
    const int slices = divide_up(job.bins, 2 * words);
    if (!job.even || bins.even.slack != 0 || slices > Policy::most_slices || job.size < 4 * job.bins) {
      launch_general<Policy, unsigned>(run, job, values, bins);
    } else if (job.bins < words) {
      launch_even<Policy, full_counters>(
          run, job, values, bins,
          {job.bins, 1, copies_for<Policy>(job.bins, sizeof(unsigned), dynamic_shared_limit(run))});
    } else {
      launch_even<Policy, half_counters>(run, job, values, bins, {divide_up(job.bins, slices), slices, 1});
    }
  }
}

template <class Policy>
void launch_histogram(call& run, const problem& job) {
  run.zero(job.counts, job.bins * sizeof(total_count));
  with_type(job.values.type, [&]<class T>(T) { launch_for_type<Policy, T>(run, job); });
}

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
