// Sizes the tuned sort's tiles and scratch for a device, and launches its kernels.
#pragma once

#include "patterns/sort/chunks.cuh"
#include "patterns/sort/passes.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

struct sort_policy {
  static constexpr int survey_threads = 1024;
  static constexpr int packs_in_flight = 4;

  static constexpr int threads = 512;             ///< Of a pass.
  static constexpr int blocks_per_processor = 2;  ///< One works while the other waits for memory.
  static constexpr int tile_bytes_per_thread = 128;
  static constexpr int value_bytes_in_flight = 64;
  static constexpr int look_back_width = 2;
  static constexpr int prefetch_share = 8;  ///< Keys are fetched this fraction of the grid's tiles ahead.
  static constexpr int least_board_rows = 1 << 8;
  static constexpr int most_board_rows = 1 << 14;

  static constexpr int chunk_threads = 512;
  static constexpr int chunk_blocks = 2;
  static constexpr int chunk_rows = 16;
  static constexpr int chunk_rows_together = 3;
  static constexpr int most_in_bin = 32;
};

/// How a kernel's blocks share the GPU.
struct residency {
  int blocks;
  int shared_bytes;  ///< The most for each.

  /// Blocks share a multiprocessor only where each still gets enough shared memory to be of use.
  static residency of(const call& run, int per_processor) {
    const int share = run.limits().shared_bytes_per_block / per_processor - 1024;
    if (share < 64 << 10) return {run.limits().processors, dynamic_shared_limit(run)};
    return {run.limits().processors * per_processor, share};
  }
};

template <class Key, class Policy>
class sort_launcher {
 public:
  sort_launcher(call& run, const problem& job)
      : run_(run),
        job_(job),
        passes_(residency::of(run, Policy::blocks_per_processor)),
        chunks_(residency::of(run, Policy::chunk_blocks)) {
    work_.memory = {job.in, job.out, {}};
    work_.chunk_capacity = chunker::rows * chunker::threads;
    while (chunker::layout_for(job, work_.chunk_capacity).end > chunks_.shared_bytes)
      work_.chunk_capacity -= chunker::threads;
  }

  void launch_all() {
    if (!job_.segments.whole()) return sort_segments();
    if (job_.size <= work_.chunk_capacity) return launch_chunks(1);
    sort_whole();
  }

 private:
  using chunker = chunk_block<Key, Policy>;
  using passer = pass_block<Key, Policy>;
  static constexpr int threads = Policy::threads;

  int item_bytes() const { return static_cast<int>(sizeof(Key)) + job_.value_bytes; }
  int staged_bytes() const { return larger<int>(sizeof(Key), job_.value_bytes); }

  void prepare_passes() {
    // Small arrays take small tiles, so that every multiprocessor gets one.
    constexpr int group_items = four_digits::count * threads;
    const int fitting = smaller((passes_.shared_bytes - passer::fixed_bytes) / staged_bytes(), passer::rows * threads);
    const std::int64_t wanted = divide_up(job_.size, std::int64_t{run_.limits().processors} * group_items);
    work_.tile_items = group_items * static_cast<int>(smaller<std::int64_t>(wanted, fitting / group_items));

    constexpr int row_bytes = digit_count * sizeof(std::uint64_t);
    const std::int64_t affordable = power_of_two_below(job_.size * item_bytes() / 25 / row_bytes);
    const std::int64_t useful = power_of_two_above(divide_up(job_.size, work_.tile_items) + 1);
    work_.board_rows = static_cast<unsigned>(
        smaller(useful, clamped<std::int64_t>(affordable, Policy::least_board_rows, Policy::most_board_rows)));
    work_.board = run_.scratch<std::uint64_t>(work_.board_rows * digit_count);
    if (places_in(job_.order) > 1 || work_.memory.in_place()) {
      work_.memory.spare = {run_.scratch<Key>(job_.size),
                            job_.value_bytes > 0 ? run_.scratch<std::byte>(job_.size * job_.value_bytes) : nullptr};
    }
  }

  void launch_passes(std::int64_t most_tiles) const {
    launch(run_, run_agenda<Key, Policy>,
           {smaller<std::int64_t>(most_tiles, passes_.blocks), threads,
            passer::fixed_bytes + work_.tile_items * staged_bytes()},
           job_, work_);
  }

  void launch_chunks(std::int64_t most_chunks) const {
    // An odd number, since listed chunks come in twos of which the second is mostly empty.
    const std::int64_t blocks =
        smaller<std::int64_t>(most_chunks, work_.chunks != nullptr ? (chunks_.blocks - 1) | 1 : chunks_.blocks);
    const chunk_layout layout = chunker::layout_for(job_, work_.chunk_capacity);
    launch(run_, sort_chunks<Key, Policy>, {blocks, chunker::threads, layout.end}, job_, work_, layout, most_chunks);
  }

  void sort_whole() {
    prepare_passes();
    const int places = places_in(job_.order);
    const auto fair_window =
        static_cast<int>(clamped<std::int64_t>(job_.size / chunks_.blocks, chunker::threads, work_.chunk_capacity));
    const window_limits windows{smaller(work_.chunk_capacity / 4, fair_window), fair_window};
    const std::int64_t most_chunks = places > 2 ? divide_up(job_.size, windows.least) : 0;
    work_.plan = run_.scratch<agenda>(1);
    work_.counts = run_.scratch<unsigned long long>(places * digit_count);
    work_.cuts = run_.scratch<std::int64_t>(most_chunks + 1);

    // Enough blocks that 32-bit counters do not wrap, and no more copies than are worth clearing and adding up.
    const std::int64_t wanted = divide_up(job_.size, Policy::survey_threads * pack<Key>::count);
    const std::int64_t blocks =
        larger(smaller<std::int64_t>(wanted, run_.limits().processors), divide_up(job_.size, INT32_MAX));
    const int counter_bytes = places * digit_count * static_cast<int>(sizeof(unsigned));
    const int fitting = smaller(dynamic_shared_limit(run_) / counter_bytes, warp_size);
    const auto copies = static_cast<int>(power_of_two_below(smaller<std::int64_t>(job_.size / blocks / 4096, fitting)));
    const survey_totals totals{run_.zeroed_scratch<unsigned long long>(places * digit_count),
                               run_.zeroed_scratch<unsigned>(1), run_.zeroed_scratch<unsigned>(1)};
    launch(run_, survey_keys<Key, Policy>, {blocks, Policy::survey_threads, counter_bytes * copies}, job_, work_,
           totals, copies, windows);
    launch_passes(divide_up(job_.size, work_.tile_items));
    launch_chunks(most_chunks);
  }

  void sort_segments() {
    const int capacity = work_.chunk_capacity;
    const std::int64_t length = job_.segments.length;
    const bool all_short = job_.size <= capacity || (length > 0 && length <= capacity);
    const std::int64_t most_long = all_short ? 0 : smaller(job_.segments.count, job_.size / capacity);
    // Lines of one length fill their windows exactly.
    const int window = length > 0 && length <= capacity ? static_cast<int>(capacity / length * length) : capacity / 2;
    const std::int64_t windows = divide_up(job_.size, window);
    if (!all_short) prepare_passes();
    const std::int64_t most_tiles = all_short ? 0 : job_.size / work_.tile_items + most_long;
    work_.plan = run_.scratch<agenda>(1);
    work_.counts = run_.scratch<unsigned long long>(most_long * digit_count);
    work_.tiles = run_.scratch<tile_span>(most_tiles);
    work_.chunks = run_.scratch<chunk_span>(2 * windows);

    const segment_totals totals{run_.zeroed_scratch<unsigned>(1), run_.zeroed_scratch<unsigned>(1),
                                run_.zeroed_scratch<unsigned>(1)};
    launch(run_, survey_segments<threads>, {divide_up(windows * warp_size, threads), threads}, job_, work_, totals,
           window);
    if (!all_short) launch_passes(most_tiles);
    if (length <= capacity) launch_chunks(2 * windows);
  }

  call& run_;
  const problem& job_;
  residency passes_;
  residency chunks_;
  workplace work_{};
};

template <class Policy>
void launch_sort(call& run, const problem& job) {
  with_width(job.key_bytes, [&]<class Key>(Key) { sort_launcher<Key, Policy>(run, job).launch_all(); });
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
