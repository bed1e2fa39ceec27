// Scans dense lines in one launch, reading and writing each item once.
//
// A tile cannot be written until the totals of all earlier tiles are known, and a block that just waits for them leaves
// memory idle. So each block keeps three tiles in registers: one is loading, one has been scanned and its total posted,
// and the one before that is being written. By then the totals that it needs were posted a whole round ago.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/tile_prefix.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct scan_policy {
  static constexpr int threads = 256;
  static constexpr int blocks_per_processor = 2;
  static constexpr int registers_per_tile = 32;  ///< For each thread.
  static constexpr int tiles_per_lane = 2;       ///< In a group of tile_prefix. A power of two.
};

template <class Fold, class Policy>
struct scan_tiling {
  using input = typename Fold::input;
  using state = typename Fold::state;
  using output = typename Fold::output;
  static constexpr int pack_items = smaller(items_per_pack(sizeof(input)), items_per_pack(sizeof(output)));
  static constexpr int warps = Policy::threads / warp_size;
  static constexpr int rows = larger(Policy::registers_per_tile / (pack_items * words_of<state>::count), 1);
  static constexpr int row_items = warp_size * pack_items;
  static constexpr int warp_items = rows * row_items;
  static constexpr int items = warps * warp_items;
  using loaded = pack<input, pack_items>;
  using stored = pack<output, pack_items>;

  /// A thread's share of a tile, scanned within its warp.
  struct scanned {
    state items[rows][pack_items];
  };
};

/// Scans the warp's rows as one sequence, and returns its total.
template <class Tiling, class Fold>
__device__ typename Fold::state scan_rows(const Fold& fold, const typename Tiling::loaded (&packs)[Tiling::rows],
                                          bool exclusive, typename Tiling::scanned& result) {
  using state = typename Fold::state;
  state carry = fold.identity;
#pragma unroll
  for (int row = 0; row < Tiling::rows; ++row) {
    const auto loaded = packs[row].unpack();
    state running[Tiling::pack_items + 1] = {fold.identity, fold.lift(loaded.items[0], 0)};
#pragma unroll
    for (int item = 1; item < Tiling::pack_items; ++item)
      running[item + 1] = fold(running[item], fold.lift(loaded.items[item], 0));
    const lane_prefix<state> lanes = warp_scan(running[Tiling::pack_items], fold.identity, fold);
    const state before = fold(carry, lanes.exclusive);
#pragma unroll
    for (int item = 0; item < Tiling::pack_items; ++item) {
      result.items[row][item] = fold(before, exclusive ? running[item] : running[item + 1]);
    }
    carry = fold(carry, lanes.total);
  }
  return carry;
}

/// Adds `prefix` to the warp's rows and writes them to `span`, which has room for `available` items.
template <class Tiling, class Fold>
__device__ void store_rows(const Fold& fold, const typename Fold::state& prefix, const typename Tiling::scanned& rows,
                           typename Fold::output* span, std::int64_t available, int warp) {
  using output = typename Fold::output;
  using stored = typename Tiling::stored;
  const auto finish_row = [&](int row) {
    unpacked<output, Tiling::pack_items> finished;
#pragma unroll
    for (int item = 0; item < Tiling::pack_items; ++item)
      finished.items[item] = fold.finish(fold(prefix, rows.items[row][item]));
    return finished;
  };
  const int lane = lane_index();
  if (available >= Tiling::warp_items && stored::aligned(span)) {
#pragma unroll
    for (int row = 0; row < Tiling::rows; ++row) {
      stored::of(finish_row(row)).store(span + row * Tiling::row_items + lane * Tiling::pack_items);
    }
    return;
  }

  const auto room = static_cast<int>(clamped<std::int64_t>(available, 0, Tiling::warp_items));
#pragma unroll
  for (int row = 0; row < Tiling::rows; ++row) {
    if constexpr (Tiling::pack_items == 1) {
      if (row * warp_size + lane < room) span[row * warp_size + lane] = finish_row(row).items[0];
    } else {
      // Item by item, but turned in shared memory first so that neighbouring lanes write neighbouring items.
      __shared__ typename stored::word turned[Tiling::warps][warp_size];
      turned[warp][lane] = stored::of(finish_row(row)).bits;
      __syncwarp();  // The row is written.
#pragma unroll
      for (int item = lane; item < lane + Tiling::row_items; item += warp_size) {
        const int index = row * Tiling::row_items + item;
        if (index < room) span[index] = reinterpret_cast<const output*>(turned[warp])[item];
      }
      __syncwarp();  // It has been read.
    }
  }
}

template <class Fold, class Policy>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    scan_tiles_kernel(const Fold fold, const typename Fold::input* in, typename Fold::output* out,
                      const tiled_lines layout, bool exclusive, const tile_board<typename Fold::state> board) {
  using state = typename Fold::state;
  using tiling = scan_tiling<Fold, Policy>;
  __shared__ shared_slot<state> warp_totals[tiling::warps];
  __shared__ unsigned ticket;
  const int warp = uniform(warp_index());
  const unsigned none = board.tiles;  // And so is any ticket past it.
  const bool alone = board.tiles == 1;
  const bool one_tile_each = gridDim.x == board.tiles;
  const auto first_index = [&](unsigned tile) {
    return std::int64_t{tile % layout.tiles_per_line} * tiling::items + warp * tiling::warp_items;
  };

  typename tiling::loaded packs[tiling::rows];
  typename tiling::scanned held;
  state held_warp_prefix = fold.identity;
  unsigned loading_tile = none;
  unsigned held_tile = none;
  tile_prefix<Fold, tiling::warps, Policy::tiles_per_lane> prefix(fold);

  for (bool first_round = true; first_round || loading_tile < none || held_tile < none; first_round = false) {
    const unsigned fresh_tile = loading_tile;
    unsigned drawn = first_round ? 0 : none;
    if (threadIdx.x == 0 && (first_round ? !alone : !one_tile_each && fresh_tile < none)) drawn = board.take_ticket();
    typename tiling::scanned fresh;
    state warp_total = fold.identity;
    if (fresh_tile < none) warp_total = scan_rows<tiling>(fold, packs, exclusive, fresh);
    if (lane_index() == 0) warp_totals[warp].set(warp_total);
    if (threadIdx.x == 0) ticket = drawn;
    __syncthreads();  // The warps' totals and the ticket are written.

    const auto warps = warp_scan(warp_totals[lane_index() % tiling::warps].get(), fold.identity, fold, tiling::warps);
    if (threadIdx.x == 0 && fresh_tile < none && !alone) board.post(fresh_tile, warps.total);
    const state fresh_warp_prefix = shuffle_from(warps.exclusive, warp);
    loading_tile = uniform(ticket);
    if (loading_tile < none) {
      const std::int64_t first = first_index(loading_tile);
      load_rows(packs, in + loading_tile / layout.tiles_per_line * layout.in_stride + first, layout.length - first,
                fold.padding());
    }

    if (held_tile < none) {
      const unsigned line = held_tile / layout.tiles_per_line;
      const state before = fold(prefix.before(fold, board, line * layout.tiles_per_line, held_tile), held_warp_prefix);
      const std::int64_t first = first_index(held_tile);
      store_rows<tiling>(fold, before, held, out + line * layout.out_stride + first, layout.length - first, warp);
    } else {
      __syncthreads();  // The totals and the ticket have been read; tile_prefix has a barrier of its own.
    }
    held = fresh;
    held_tile = fresh_tile;
    held_warp_prefix = fresh_warp_prefix;
  }
  if (!alone) board.leave();
}

template <class Policy, class Fold>
void scan_tiles(call& run, const Fold& fold, const typename Fold::input* in, typename Fold::output* out,
                const scan_layout& layout, bool exclusive) {
  const auto tiled = tiled_lines::make(layout.in, layout.out.start, scan_tiling<Fold, Policy>::items);
  const std::int64_t blocks =
      smaller<std::int64_t>(tiled.tiles(), run.limits().processors * Policy::blocks_per_processor);
  launch(run, scan_tiles_kernel<Fold, Policy>, {blocks, Policy::threads}, fold, in, out, tiled, exclusive,
         tile_board<typename Fold::state>::make(run, tiled.tiles()));
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
