// Plans the passes of the tuned partition for a device, and launches them.
#pragma once

#include "patterns/partition/buckets.cuh"
#include "patterns/partition/count.cuh"
#include "patterns/partition/runs.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

struct partition_policy {
  struct counting {
    static constexpr int threads = 1024;
    static constexpr int blocks_per_processor = 1;
    static constexpr int packs_in_flight = 4;
    static constexpr int counters = 8192;  ///< More copies cost more to clear and add up than they save.
  };
  struct runs {
    static constexpr int threads = 1024;
    static constexpr int blocks_per_processor = 1;
    static constexpr int registers_per_tile = 16;  ///< For each thread.
    static constexpr int most_digits = 4096;       ///< In one pass. A multiple of `threads`.
    static constexpr int prefetch = 1;
  };
  struct buckets {
    static constexpr int threads = 512;
    static constexpr int blocks_per_processor = 1;
    static constexpr int registers_per_tile = 32;
    static constexpr int most_digits = 4096;
    static constexpr int prefetch = 1;
    static constexpr int mode = 2;
  };
  static constexpr int least_rounds =
      4;  ///< With fewer for each block, draining the buckets costs more than they save.
};
inline int lab_granule = 1, lab_lanes = 0, lab_force = 0, lab_only = 0;

inline constexpr int sector_bytes = 32;

/// How many buckets of what size fit in a block's shared memory.
struct bucket_budget {
  static constexpr int state_bytes = 2 * sizeof(unsigned);

  int bytes;
  int item_bytes;  ///< A key and its value.
  int narrowest;   ///< Of the two.

  int pack_items() const { return pack_bytes / narrowest; }
  int granule() const { return sector_bytes / narrowest; }
  int bucket_bytes(int capacity) const { return capacity * item_bytes + state_bytes; }
  int most_digits() const { return bytes / bucket_bytes(granule() + pack_items()); }

  bucket_shape shape(int digits, int threads, int tile_items) const {
    const int expected = divide_up(tile_items, digits);
    const int useful = granule() * lab_granule + smaller(expected + expected / 2 + 16, tile_items);
    const int fitting = (bytes / digits - state_bytes) / item_bytes;
    // An odd number of packs starts the buckets on different banks.
    const int packs = (smaller(divide_up(useful, pack_items()), fitting / pack_items()) - 1) | 1;
    const int lanes = power_of_two_below(larger(expected / pack_items() / 2, threads / digits));
    return {packs * pack_items(), lab_lanes ? lab_lanes : clamped(lanes, 2, threads)};
  }
};

/// `Value` is that of the bucket kernel, or void where there is none: narrow items are left to the run kernel.
template <class Key, class Value, class Policy>
class pass_launcher {
 public:
  pass_launcher(call& run, const problem& job) : run_(run), job_(job) {}

  void launch_all() const {
    const auto partitions = static_cast<int>(job_.select.partitions);
    const int bits = bits_for(partitions);
    const int passes = partitions <= most_digits() ? 1 : divide_up(bits, bits_for(power_of_two_below(most_digits())));
    const int bits_per_pass = divide_up(bits, passes);
    const route path(run_, job_, passes);

    pass step{job_.size, job_.select, 0, (1U << bits_per_pass) - 1, partitions, 1, partitions, nullptr, job_.offsets};
    if (job_.size == 0) return run_.zero(job_.offsets, (partitions + 1) * sizeof(std::int64_t));
    if (passes == 1 && job_.size <= run_tile(partitions))
      return launch_runs(step, path.from(0), path.to(0), {}, true, false);

    const part_counts totals{run_.zeroed_scratch<unsigned long long>(partitions),
                             run_.zeroed_scratch<unsigned long long>(1)};
    claims output{budget().granule() * lab_granule,
                  0,
                  run_.scratch<unsigned long long>(partitions),
                  run_.scratch<unsigned long long>(partitions),
                  run_.scratch<unsigned>(partitions),
                  run_.scratch<bool>(1)};
    step.parts = 1;
    for (int index = 0; index < passes; ++index) {
      step.shift = (passes - 1 - index) * bits_per_pass;
      step.segments = step.parts;
      step.segment_starts = step.part_starts;
      step.parts = divide_up(partitions, 1 << step.shift);
      step.digits = smaller(step.parts, 1 << bits_per_pass);
      step.part_starts = step.shift == 0 ? job_.offsets : run_.scratch<std::int64_t>(step.parts + 1);
      output.phase =
          static_cast<int>(reinterpret_cast<std::uintptr_t>(path.to(index).keys) / sizeof(Key) % output.granule);
      launch_pass(step, path.from(index), path.to(index), totals, output);
    }
  }

 private:
  using counting = typename Policy::counting;
  using runs = typename Policy::runs;
  using buckets = typename Policy::buckets;
  static constexpr bool has_buckets = !std::is_void_v<Value>;

  template <class Kernel>
  int shared_bytes() const {
    return (dynamic_shared_limit(run_) + 2048) / Kernel::blocks_per_processor - 2048;
  }

  bucket_budget budget() const {
    constexpr int key_bytes = sizeof(Key);
    return {shared_bytes<buckets>(), key_bytes + job_.value_bytes,
            job_.value_bytes > 0 ? smaller(key_bytes, job_.value_bytes) : key_bytes};
  }

  int most_digits() const {
    const int for_runs = smaller(shared_bytes<runs>() / 2 / run_shape::digit_bytes, runs::most_digits);
    return has_buckets ? smaller(smaller(budget().most_digits(), buckets::most_digits), for_runs) : for_runs;
  }

  int staged_bytes() const { return larger<int>(sizeof(Key), job_.value_bytes); }

  int run_tile(int digits) const {
    const int fitting = (shared_bytes<runs>() - digits * run_shape::digit_bytes) / staged_bytes() / runs::threads;
    return runs::threads * smaller(fitting, run_block<Key, runs>::items);
  }

  /// A block for each tile or segment, as far as they can all be resident, and enough that 32-bit counters do not wrap.
  template <class Kernel>
  std::int64_t blocks(const pass& step, int tile_items) const {
    const std::int64_t wanted = larger<std::int64_t>(divide_up(step.size, tile_items), step.segments);
    return larger(smaller<std::int64_t>(wanted, run_.limits().processors * Kernel::blocks_per_processor),
                  divide_up(step.size, INT32_MAX));
  }

  void launch_counting(const pass& step, const void* keys, float bucket_share, const part_counts& totals,
                       const claims& output) const {
    const int copies = smaller(power_of_two_below(counting::counters / step.digits), warp_size);
    launch(run_, count_parts<Key, counting>,
           {blocks<counting>(step, counting::threads * pack<Key>::count), counting::threads,
            step.digits * copies * static_cast<int>(sizeof(unsigned))},
           static_cast<const Key*>(keys), step, copies, bucket_share, totals);
    launch(run_, place_parts<counting::threads>, {step.segments, counting::threads}, step, totals, output);
  }

  void launch_runs(const pass& step, const columns<const void>& from, const columns<void>& to, const claims& output,
                   bool alone, bool only_if_crowded) const {
    const run_shape shape{run_tile(step.digits), job_.value_bytes, alone};
    launch(run_, scatter_by_runs<Key, runs>,
           {alone ? 1 : blocks<runs>(step, larger(2 * runs::threads, 2 * step.digits)), runs::threads,
            shape.tile_items * staged_bytes() + step.digits * run_shape::digit_bytes},
           from, to, step, output, shape, only_if_crowded);
  }

  void launch_pass(const pass& step, const columns<const void>& from, const columns<void>& to,
                   const part_counts& totals, const claims& output) const {
    if constexpr (has_buckets) {
      constexpr int tile_items = bucket_block<Key, Value, buckets>::tile_items;
      const std::int64_t bucket_blocks = blocks<buckets>(step, tile_items);
      if (lab_force == 2 ||
          (lab_force != 1 && step.size / output.granule < INT32_MAX &&
           step.size >= larger<std::int64_t>(bucket_blocks, step.segments) * tile_items * Policy::least_rounds)) {
        const bucket_shape shape = budget().shape(step.digits, buckets::threads, tile_items);
        launch_counting(
            step, from.keys,
            lab_force ? 1.0F : smaller(static_cast<float>(shape.capacity - output.granule / 2) / tile_items, 1.0F),
            totals, output);
        if (lab_only) return;
        launch(run_, scatter_by_buckets<Key, Value, buckets>,
               {bucket_blocks, buckets::threads, step.digits * budget().bucket_bytes(shape.capacity)}, from, to, step,
               output, shape);
        launch_runs(step, from, to, output, false, true);
        return;
      }
    }
    launch_counting(step, from.keys, 1, totals, output);
    launch_runs(step, from, to, output, false, false);
  }

  call& run_;
  const problem& job_;
};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
