// Plans the passes of the tuned partition for a device, and launches them.
#pragma once

#include "patterns/partition/buckets.cuh"
#include "patterns/partition/count.cuh"
#include "patterns/partition/runs.cuh"
#include "patterns/partition/stable.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// Every kernel runs one block on each multiprocessor: two half-sized ones have half the buckets, and shorter runs.
struct partition_policy {
  static constexpr int threads = 1024;
  static constexpr int bytes_per_thread = 64;        ///< Of a tile.
  static constexpr int small_bytes_per_thread = 16;  ///< Empty places in a tile cost almost as much as full ones.
  static constexpr int most_digits = 4096;           ///< In one pass. A multiple of `threads`.
  static constexpr int packs_in_flight = 4;          ///< When counting.
  static constexpr int counters = 8192;              ///< More copies cost more to clear and add up than they save.
  static constexpr int least_rounds = 2;             ///< With fewer, draining the buckets costs more than they save.
};

/// `Value` is that of the bucket kernel, or void where there is none: narrow items are left to the run kernel.
template <class Key, class Value, class Policy>
class pass_launcher {
 public:
  pass_launcher(call& run, const problem& job) : run_(run), job_(job) {}

  void launch_all() const {
    const auto partitions = static_cast<int>(job_.select.partitions);
    if (job_.size == 0) return run_.zero(job_.offsets, (partitions + 1) * sizeof(std::int64_t));
    const int bits = bits_for(partitions);
    const int passes = partitions <= most_digits() ? 1 : divide_up(bits, bits_for(power_of_two_below(most_digits())));
    const int bits_per_pass = divide_up(bits, passes);
    const route path(run_, job_, passes);

    pass step{.size = job_.size,
              .select = job_.select,
              .shift = 0,
              .mask = (1U << bits_per_pass) - 1,
              .digits = partitions,
              .segments = 1,
              .parts = partitions,
              .segment_starts = nullptr,
              .part_starts = job_.offsets};
    if (passes == 1 && job_.size <= run_tile<Policy::bytes_per_thread>(partitions))
      return launch_runs(step, path, 0, {}, run_role::alone);

    const part_counts totals{run_.zeroed_scratch<unsigned long long>(partitions),
                             run_.zeroed_scratch<unsigned long long>(1)};
    const claims output{.granule = 1,
                        .phase = 0,
                        .granule_cursors = run_.scratch<unsigned long long>(partitions),
                        .run_cursors = run_.scratch<unsigned long long>(partitions),
                        .odd_counts = run_.scratch<unsigned>(partitions),
                        .tickets = run_.scratch<unsigned>(1),
                        .crowded = run_.scratch<bool>(1)};
    step.parts = 1;
    for (int index = 0; index < passes; ++index) {
      step.shift = (passes - 1 - index) * bits_per_pass;
      step.segments = step.parts;
      step.segment_starts = step.part_starts;
      step.parts = divide_up(partitions, 1 << step.shift);
      step.digits = smaller(step.parts, 1 << bits_per_pass);
      step.part_starts = step.shift == 0 ? job_.offsets : run_.scratch<std::int64_t>(step.parts + 1);
      if constexpr (has_buckets) {
        if (try_buckets(step, path, index, totals, output)) continue;
      }
      launch_counting(step, path.from(index).keys, 1, totals, output);
      launch_runs(step, path, index, output, run_role::always);
    }
  }

 private:
  static constexpr bool has_buckets = !std::is_void_v<Value>;

  int most_digits() const {
    const int for_runs = smaller(dynamic_shared_limit(run_) / 2 / run_shape::digit_bytes, Policy::most_digits);
    if constexpr (has_buckets) return smaller(for_runs, bucket_planner<Key, Value, Policy>::most_digits(run_));
    return for_runs;
  }

  int staged_bytes() const { return larger<int>(sizeof(Key), job_.value_bytes); }

  template <int BytesPerThread>
  int run_tile(int digits) const {
    const int fitting =
        (dynamic_shared_limit(run_) - digits * run_shape::digit_bytes) / staged_bytes() / Policy::threads;
    return Policy::threads * smaller(fitting, run_block<Key, Policy, BytesPerThread>::items);
  }

  /// A block for each segment or each `least_items`, as far as all can be resident, and enough that 32-bit counters do
  /// not wrap.
  std::int64_t blocks(const pass& step, int least_items) const {
    const std::int64_t wanted = larger<std::int64_t>(divide_up(step.size, least_items), step.segments);
    return larger(smaller<std::int64_t>(wanted, run_.limits().processors), divide_up(step.size, INT32_MAX));
  }

  void launch_counting(const pass& step, const void* keys, float bucket_share, const part_counts& totals,
                       const claims& output) const {
    const int copies = smaller(power_of_two_below(Policy::counters / step.digits), warp_size);
    launch(run_, count_parts<Key, Policy>,
           {blocks(step, Policy::threads * pack<Key>::count), Policy::threads,
            step.digits * copies * static_cast<int>(sizeof(unsigned))},
           static_cast<const Key*>(keys), step, copies, bucket_share, totals);
    launch(run_, place_parts<Policy::threads>, {step.segments, Policy::threads}, step, totals, output);
  }

  void launch_runs(const pass& step, const route& path, int index, const claims& output, run_role role) const {
    const std::int64_t count = role == run_role::alone ? 1 : blocks(step, 2 * Policy::threads);
    const int small_tile = run_tile<Policy::small_bytes_per_thread>(step.digits);
    const bool small = step.size <= larger<std::int64_t>(count, step.segments) * small_tile;
    const run_shape shape{small ? small_tile : run_tile<Policy::bytes_per_thread>(step.digits), job_.value_bytes, role};
    launch(run_,
           small ? scatter_by_runs<Key, Policy, Policy::small_bytes_per_thread>
                 : scatter_by_runs<Key, Policy, Policy::bytes_per_thread>,
           {count, Policy::threads, shape.tile_items * staged_bytes() + step.digits * run_shape::digit_bytes},
           path.from(index), path.to(index), step, output, shape);
  }

  /// Returns false, having launched nothing, if buckets cannot pay off.
  bool try_buckets(const pass& step, const route& path, int index, const part_counts& totals, claims output) const {
    using planner = bucket_planner<Key, Value, Policy>;
    constexpr int tile_items = planner::block::tile_items;
    output.granule = planner::granule;
    output.phase =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(path.to(index).keys) / sizeof(Key) % output.granule);
    const std::int64_t pieces = larger(run_.limits().processors, step.segments);
    if (step.size < pieces * tile_items * Policy::least_rounds ||
        !planner::can_write(path.to(index), step.size, output.phase))
      return false;

    // A bucket starts a round with half a granule in it, on average.
    const bucket_shape shape = planner::shape(run_, step.digits);
    const float bucket_share = static_cast<float>(shape.capacity - output.granule / 2.0) / tile_items;
    launch_counting(step, path.from(index).keys, smaller(bucket_share, 1.0F), totals, output);
    launch(run_, scatter_by_buckets<Key, Value, Policy>,
           {blocks(step, tile_items), Policy::threads, planner::shared_bytes(step.digits, shape.capacity)},
           path.from(index), path.to(index), step, output, shape);
    launch_runs(step, path, index, output, run_role::if_crowded);
    return true;
  }

  call& run_;
  const problem& job_;
};

template <class Policy>
void launch_passes(call& run, const problem& job) {
  if (job.stable) return partition_stably(run, job);
  with_width(size_of(job.keys.type), [&]<class Key>(Key) {
    if constexpr (sizeof(Key) >= 4) {
      if (job.value_bytes == 0) return pass_launcher<Key, no_value, Policy>(run, job).launch_all();
      if (job.value_bytes == 4) return pass_launcher<Key, std::uint32_t, Policy>(run, job).launch_all();
      if (job.value_bytes == 8) return pass_launcher<Key, std::uint64_t, Policy>(run, job).launch_all();
    }
    pass_launcher<Key, void, Policy>(run, job).launch_all();
  });
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
