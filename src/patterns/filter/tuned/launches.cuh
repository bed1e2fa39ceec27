// Chooses the kernel and the tiles for a pass, and the passes for a blur.
#pragma once

#include <cstring>
#include <utility>

#include "patterns/filter/tuned/kernels.cuh"
#include "patterns/filter/tuned/small_launches.cuh"
#include "patterns/filter/upload.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

struct filter_policy {
  static constexpr int threads = most_threads;
  static constexpr int runs_across = 4;   ///< Threads side by side in a tile.
  static constexpr int piece_packs = 32;  ///< The most of a row of weights that is taken at once.
  static constexpr int shared_bytes = 55 << 10;
  static constexpr int blur_shared_bytes = 74 << 10;  ///< Three such blocks fit on an H100's multiprocessor.
  static constexpr int parcel_bytes = 2048;           ///< More weights than this are read from scratch.
  static constexpr int blocks_to_fill = 2;            ///< With fewer for each multiprocessor, tiles are made smaller.

  // For small.cuh. In a smaller image, the frame would be too large a part.
  static constexpr int least_small_rows = 128, least_small_columns = 256;
  static constexpr int most_items_one_by_one = 1 << 16;
  static constexpr int small_across_bits = 6;
};

/// A tile has at least this many rows, so that its threads outnumber the packs in a staged row.
inline constexpr int least_rows = 16;

template <class Policy, class Sum>
class passes {
 public:
  explicit passes(call& run) : run_(run) {}

  /// `weights` go with the axes' `weight_stride`.
  void filter(pass job, const double* weights) const {
    // Threads work along x and share along y, so a short axis gives up its place to a long one.
    if (job.channels == 1 && job.x.size < run_items<Sum> / 4 && job.y.size > 4 * job.x.size) std::swap(job.x, job.y);
    if (job.y.count == 1 && job.z.count > 1) std::swap(job.y, job.z);
    if (job.x.count == 1 && job.z.count == 1 && job.y.count > 1 && job.y.size >= 4) {
      return down_columns(job, weights);
    }
    along_rows(job, weights);
  }

  void blur(const problem& whole) const {
    pass rest = pass_of(whole);
    rest.z.weight_stride = rest.y.weight_stride = rest.x.weight_stride = 1;
    const bool fused = rest.x.count > 1 && rest.y.count > 1 && fused_tiling(rest).rows > 0;
    if (fused) {
      const pass both = take_pass(rest, {&pass::x, &pass::y});
      both_ways(fused_tiling(both), whole.x.factors, whole.y.factors);
    } else {
      if (rest.x.count > 1 || !has_taps(rest)) filter(take_pass(rest, {&pass::x}), whole.x.factors);
      if (rest.y.count > 1) filter(take_pass(rest, {&pass::y}), whole.y.factors);
    }
    if (rest.z.count > 1) filter(take_pass(rest, {&pass::z}), whole.z.factors);
  }

 private:
  static constexpr int count = pack<Sum>::count;
  using axis_name = axis pass::*;
  using weight_parcel = parcel<pack<Sum>, Policy::parcel_bytes>;

  static bool has_taps(const pass& job) { return job.z.count > 1 || job.y.count > 1 || job.x.count > 1; }

  /// Takes the taps of some axes off `rest`. If any remain, the pass writes to scratch, which `rest` then reads.
  pass take_pass(pass& rest, std::initializer_list<axis_name> taken) const {
    pass job = rest;
    for (axis* along : {&job.z, &job.y, &job.x}) along->drop_taps();
    for (const axis_name along : taken) {
      job.*along = rest.*along;
      (rest.*along).drop_taps();
    }
    if (!has_taps(rest)) return job;

    std::int64_t items = 1;
    for (const axis_name along : {&pass::x, &pass::y, &pass::z, &pass::layer, &pass::batch}) {
      (job.*along).out_stride = (rest.*along).in_stride = items;
      items = along == &pass::x ? round_up(job.row_items(), count) : items * (job.*along).size;
    }
    rest.in = job.out = run_.scratch<Sum>(items);
    rest.in_type = job.out_type = dtype_of<Sum>;
    job.clipped = nullptr;
    return job;
  }

  /// A piece of a row of weights starts on a pack, and in step with the weights.
  static int grain_of(const tiling& tiles) { return tiles.tap_step == 3 ? 3 * count : count; }

  /// All but the tile's rows.
  static tiling columns_of(const pass& job, int most_runs) {
    tiling tiles{};
    tiles.job = job;
    const std::int64_t runs = divide_up(job.row_items(), run_items<Sum>);
    tiles.column_bits = bits_for(static_cast<int>(smaller<std::int64_t>(runs, most_runs)) * run_items<Sum>);
    tiles.tap_step = job.channels % 3 == 0 ? 3 : job.channels % count == 0 ? count : 1;
    tiles.lead = round_up(job.x.before * job.channels, grain_of(tiles));
    tiles.weight_columns = round_up(tiles.lead + (job.x.count - 1 - job.x.before) * job.channels + 1, count);
    tiles.packed_in = packed_in(job, count);
    tiles.packed_out = packed_out(job, count);
    return tiles;
  }

  static int runs_of(const tiling& tiles) { return tiles.columns() / run_items<Sum>; }
  static int threads_of(const tiling& tiles) { return runs_of(tiles) << tiles.thread_row_bits; }

  static void set_piece_columns(tiling& tiles, int columns) {
    tiles.piece_columns = columns;
    tiles.pitch = (tiles.columns() + columns) | count;
  }

  static std::int64_t across_of(const tiling& tiles) {
    return divide_up(tiles.job.row_items(), tiles.columns() * (tiles.folded ? tiles.rows : 1));
  }
  static std::int64_t down_of(const tiling& tiles) {
    return divide_up(tiles.job.y.size, tiles.folded ? 1 : tiles.rows);
  }
  static std::int64_t blocks_of(const tiling& tiles) {
    return across_of(tiles) * down_of(tiles) * tiles.job.z.size * tiles.job.layer.size * tiles.job.batch.size;
  }

  /// As many rows as a block has threads for, or fewer if the image is low or the GPU would be left idle.
  void set_rows(tiling& tiles) const {
    const int fewest = larger(least_rows, warp_size / runs_of(tiles));
    const std::int64_t needed = tiles.folded ? divide_up(tiles.job.row_items(), tiles.columns()) : tiles.job.y.size;
    // Small blocks overlap their loads and their sums better, and tall ones stage less of a tall halo.
    const int threads = tiles.job.y.count > 9 ? Policy::threads : Policy::threads / 2;
    tiles.rows = larger(fewest, threads / runs_of(tiles));
    const auto idle = [&] { return blocks_of(tiles) < Policy::blocks_to_fill * run_.limits().processors; };
    while (tiles.rows > fewest && (tiles.rows / 2 >= needed || idle())) tiles.rows /= 2;
    tiles.thread_row_bits = bits_for(tiles.rows);
  }

  /// The rows of weights whose items fit in shared memory.
  int rows_that_fit(const tiling& tiles) const {
    const int bytes = smaller(Policy::shared_bytes, dynamic_shared_limit(run_));
    return bytes / static_cast<int>(tiles.pitch * sizeof(Sum)) - tiles.rows + 1;
  }

  /// The weight in a column of the padded row.
  static double weight_in_row(const tiling& tiles, const double* row, std::int64_t column) {
    const pass& job = tiles.job;
    const std::int64_t item = column - (tiles.lead - job.x.before * job.channels);
    const bool is_tap = item >= 0 && item % job.channels == 0 && item / job.channels < job.x.count;
    return is_tap ? row[item / job.channels * job.x.weight_stride] : 0;
  }

  static void set_inner_tiles(tiling& tiles) {
    const auto set = [](unsigned& first, unsigned& number, std::int64_t size, int tile, int before, int after) {
      first = divide_up(before, tile);
      number = static_cast<unsigned>(larger<std::int64_t>((size - after) / tile - first, 0));
    };
    const pass& job = tiles.job;
    const int rows_under_weights = larger(job.y.count, tiles.piece_rows);
    set(tiles.inner_left, tiles.inner_across, job.row_items(), tiles.columns() * (tiles.folded ? tiles.rows : 1),
        tiles.lead, tiles.weight_columns - tiles.lead);
    set(tiles.inner_top, tiles.inner_down, job.y.size, tiles.folded ? 1 : tiles.rows, job.y.before,
        rows_under_weights - 1 - job.y.before);
  }

  template <class Weights>
  void start(void (*kernel)(tiling, Weights), tiling tiles, const Weights& weights) const {
    tiles.across = static_cast<unsigned>(across_of(tiles));
    tiles.down = static_cast<unsigned>(down_of(tiles));
    tiles.one_plane = std::int64_t{tiles.across} * tiles.down == blocks_of(tiles);
    set_inner_tiles(tiles);
    tiles.shared_items = (tiles.rows + tiles.piece_rows - 1) * tiles.pitch;
    const auto bytes = static_cast<int>(tiles.shared_items * sizeof(Sum));
    launch(run_, kernel, {blocks_of(tiles), threads_of(tiles), bytes}, tiles, weights);
  }

  static bool fits_parcel(std::int64_t weights) { return weights <= weight_parcel::capacity * count; }

  template <class Weight>
  weight_parcel parcel_of(std::int64_t weights, const Weight& weight) const {
    Sum items[weight_parcel::capacity * count] = {};
    for (int index = 0; index < weights && !run_.sizing(); ++index) items[index] = static_cast<Sum>(weight(index));
    return bit_copy<weight_parcel>(items);
  }

  template <class Weight>
  const pack<Sum>* uploaded(std::int64_t weights, const Weight& weight) const {
    return reinterpret_cast<const pack<Sum>*>(upload<Sum>(run_, weights, weight));
  }

  static bool has_full_rows(const pass& job, const double* weights) {
    const axis& x = job.x;
    bool full =
        job.channels == 1 && x.count % 2 == 1 && x.count >= 3 && x.count <= widest_full_row && x.before == x.count / 2;
    for (int index = 0; full && index < job.z.count * job.y.count * x.count; ++index) {
      full = static_cast<Sum>(weights[index]) != 0;
    }
    return full;
  }

  void along_rows(const pass& job, const double* weights) const {
    const bool folded = job.y.size < (job.y.count == 1 ? 2 * least_rows : least_rows / 2) &&
                        job.row_items() > job.y.size * Policy::runs_across * run_items<Sum>;
    tiling tiles = columns_of(job, folded ? 2 * Policy::runs_across : Policy::runs_across);
    tiles.folded = folded;
    set_rows(tiles);
    // No wider than the threads can stage in one go, nor than shared memory holds.
    const int grain = grain_of(tiles);
    const int columns =
        smaller(Policy::piece_packs * count, threads_of(tiles) * count - tiles.columns()) / grain * grain;
    const int least_columns = round_up(widest_full_row + 1, grain);
    for (set_piece_columns(tiles, smaller(columns, tiles.weight_columns));
         tiles.piece_columns > least_columns && rows_that_fit(tiles) < smaller(job.y.count, 8);) {
      set_piece_columns(tiles, (tiles.piece_columns - 1) / grain * grain);
    }
    tiles.piece_rows = tiles.folded ? 1 : clamped(rows_that_fit(tiles), 1, job.y.count);

    const std::int64_t padded = std::int64_t{job.z.count} * job.y.count * tiles.weight_columns;
    const auto weight = [&](std::int64_t index) {
      const std::int64_t row = index / tiles.weight_columns;
      const std::int64_t first = row / job.y.count * job.z.weight_stride + row % job.y.count * job.y.weight_stride;
      return weight_in_row(tiles, weights + first, index % tiles.weight_columns);
    };
    if (!fits_parcel(padded)) return start(filter_rows<Sum, false, const pack<Sum>*>, tiles, uploaded(padded, weight));
    start(has_full_rows(job, weights) ? filter_rows<Sum, true, weight_parcel> : filter_rows<Sum, false, weight_parcel>,
          tiles, parcel_of(padded, weight));
  }

  void down_columns(const pass& job, const double* weights) const {
    tiling tiles = columns_of(job, job.y.count > 16 ? Policy::runs_across / 2 : Policy::runs_across);
    tiles.weight_columns = 0;
    set_rows(tiles);
    set_piece_columns(tiles, 0);
    tiles.piece_rows = smaller(larger(rows_that_fit(tiles) / count, 1) * count, job.y.count);
    const int padded = round_up(job.y.count, count);
    const auto weight = [&](std::int64_t index) {
      return index < job.y.count ? weights[index * job.y.weight_stride] : 0;
    };
    if (!fits_parcel(padded)) return start(filter_columns<Sum, const pack<Sum>*>, tiles, uploaded(padded, weight));
    start(filter_columns<Sum, weight_parcel>, tiles, parcel_of(padded, weight));
  }

  /// The tile that stages the fewest items for a result. It has no rows if the halo is too large to be worth fusing.
  tiling fused_tiling(const pass& job) const {
    tiling best{};
    double least_cost = 2.2;  // Of two passes through memory, as measured.
    for (int runs = Policy::runs_across; runs >= 1; runs /= 2) {
      tiling tiles = columns_of(job, runs);
      const int halo = round_up(job.y.count - 1, packs_per_thread);
      int staged_rows = larger(Policy::threads, warp_size) / runs_of(tiles);
      while (staged_rows / 2 * runs_of(tiles) >= warp_size && staged_rows / 2 - halo >= job.y.size) staged_rows /= 2;
      tiles.thread_row_bits = bits_for(staged_rows);
      tiles.rows = staged_rows - halo;
      tiles.piece_rows = halo + 1;
      set_piece_columns(tiles, tiles.weight_columns);
      const auto bytes = static_cast<std::int64_t>(sizeof(Sum)) * staged_rows * tiles.pitch;
      if (tiles.rows <= 0 || bytes > smaller(Policy::blur_shared_bytes, dynamic_shared_limit(run_)) ||
          tiles.pitch > threads_of(tiles) * count || !fits_parcel(tiles.weight_columns + job.y.count)) {
        continue;
      }
      const double cost = 1.0 * staged_rows / tiles.rows * (1 + 0.5 * tiles.weight_columns / tiles.columns());
      if (cost < least_cost) best = tiles, least_cost = cost;
    }
    return best;
  }

  void both_ways(const tiling& tiles, const double* row, const double* column) const {
    const auto weight = [&](int index) {
      return index < tiles.weight_columns ? weight_in_row(tiles, row, index) : column[index - tiles.weight_columns];
    };
    start(blur_both_ways<Sum, weight_parcel>, tiles, parcel_of(tiles.weight_columns + tiles.job.y.count, weight));
  }

  call& run_;
};

template <class Policy>
void launch_filter(call& run, const problem& job) {
  if (launch_small_filter<Policy>(run, job)) return;
  with_sum_type(job.in.type, job.out.type, [&]<class Sum>(Sum) {
    const passes<Policy, Sum> trips(run);
    job.separable() ? trips.blur(job) : trips.filter(pass_of(job), job.weights);
  });
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
