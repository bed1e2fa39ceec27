// What the CPU's correlations and blurs share: handing tiles to threads, and moving a tile's rows in and out.
#pragma once

#include <algorithm>
#include <atomic>

#include "patterns/cpu_threads.hpp"
#include "patterns/filter/cpu_kernels.hpp"
#include "patterns/filter/cpu_rows.hpp"
#include "patterns/filter/cpu_tiles.hpp"

namespace lanewise::patterns::filter {

template <class Sum>
class mover {
 public:
  mover(call& run, const problem& given, instruction_set set)
      : job(given),
        threads(threads_for(run, work_of(job))),
        kernel_width(row_kernel_for<Sum>(set, false).width),
        tiles(tiles_of(job, threads, sizeof(Sum), kernel_width)),
        pitch(pitch_for(0)),
        padded_pitch(pitch_for(job.x.count - 1)),
        item_bytes_(size_of(job.in.type)),
        streaming_(tiles.x.length * job.channels >= shortest_streamed_row &&
                   worth_streaming(run, items_of(job) * size_of(job.out.type))),
        load_(with_pixel_type(job.in.type, []<class In>(In) { return &load_row<narrowed<In>, Sum>; })),
        store_(with_pixel_type(job.out.type, []<class Out>(Out) { return &store_row<narrowed<Out>, Sum>; })) {}

  /// A row with its halo. -1 for `z` or `y` asks for the fill.
  void load(const tile& part, std::int64_t z, std::int64_t y, Sum* to) const {
    const std::int64_t first = part.x.first - job.x.before;
    const std::int64_t pixels = part.x.count + job.x.count - 1;
    if (z < 0 || y < 0) {
      std::fill_n(to, pixels * job.channels, static_cast<Sum>(job.fill));
    } else {
      load_(job, start_of_row(job.in, part.batch, z, y), first, first + pixels, to);
    }
    // Sums past the edge are thrown away, but subnormal leftovers there would be slow.
    std::fill_n(to + pixels * job.channels, round_up(items(part), kernel_width) - items(part), 0);
  }

  /// Up to `rows` rows from `y` on, as far as they are in the tile. Returns how many items were clipped.
  std::int64_t store(const tile& part, std::int64_t z, std::int64_t y, int rows, const Sum* from) const {
    std::int64_t clipped = 0;
    for (std::int64_t row = y; row < smaller(y + rows, part.y.end()); ++row, from += pitch) {
      const std::int64_t start = start_of_row(job.out, part.batch, z, row) + part.x.first * job.out.x_stride;
      clipped += store_(job, start, part.x.count, from, streaming_);
    }
    return clipped;
  }

  /// The tile's share of the input's rows from `y` on, or if there are no more, the start of the next tile to the
  /// right.
  upcoming rows_at(const tile& part, std::int64_t z, std::int64_t y, int rows) const {
    if (z < 0 || !has_dense_rows(job.in, job.channels)) return {};
    const std::int64_t start = y < job.height ? start_of_row(job.in, part.batch, z, y) + part.x.first * job.channels
                                              : start_of_row(job.in, part.batch, z, 0) + part.x.end() * job.channels;
    return {reinterpret_cast<std::uintptr_t>(job.in.data) + start * item_bytes_, job.in.y_stride * item_bytes_, rows,
            item_bytes_};
  }

  std::int64_t items(const tile& part) const { return part.x.count * job.channels; }

  /// Calls `function(tile, worker)`, which returns how many items it clipped.
  template <class Function>
  void for_each_tile(const Function& function) const {
    const std::int64_t together = divide_up(tiles.count(), 64 * threads);
    for_each_piece(threads, tiles.count(), together, [&](std::int64_t first, std::int64_t count, int worker) {
      std::int64_t clipped = 0;
      for (std::int64_t number = first; number < first + count; ++number) clipped += function(tiles[number], worker);
      finish_streaming();
      if (job.clipped != nullptr) std::atomic_ref(*job.clipped) += clipped;
    });
  }

  const problem& job;
  const int threads;
  const int kernel_width;  ///< The wider kernel's, which is a multiple of the other's.
  const tiling tiles;
  const std::int64_t pitch;         ///< Of rows of results.
  const std::int64_t padded_pitch;  ///< Of rows with their halo.

 private:
  static constexpr int shortest_streamed_row = 256;

  /// Sums in f32 never meet an item of f64.
  template <class Item>
  using narrowed = std::conditional_t<(sizeof(Item) > sizeof(Sum)), Sum, Item>;

  static std::int64_t items_of(const problem& job) {
    return job.batches * job.depth * job.height * job.width * job.channels;
  }

  /// A multiply and add costs far less than moving an item does.
  static std::int64_t work_of(const problem& job) {
    const double x = job.x.count;
    const double terms = job.separable() ? x + job.y.count + job.z.count : x * job.y.count * job.z.count;
    return static_cast<std::int64_t>(std::min(static_cast<double>(items_of(job)) * (1 + terms / 32), 1e15));
  }

  /// An odd number of cache lines, which spreads the rows over the sets of the cache.
  std::int64_t pitch_for(std::int64_t halo) const {
    constexpr int line = cache_line_bytes / sizeof(Sum);
    return (divide_up(round_up(tiles.x.length * job.channels, kernel_width) + halo * job.channels, line) | 1) * line;
  }

  const int item_bytes_;
  const bool streaming_;
  decltype(&load_row<Sum, Sum>) load_;
  decltype(&store_row<Sum, Sum>) store_;
};

}  // namespace lanewise::patterns::filter
