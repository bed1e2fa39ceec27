// Keeps some items of a dense array, in order and in one launch. A rule (select_rules.cuh) says which.
//
// A tile cannot be written until the counts of all earlier tiles are known, and a block that just waits for them leaves
// memory idle. So a block packs a tile's kept items into shared memory and leaves them there for a round: it loads the
// next tile and posts that one's count, and only then writes them. By then the counts that they need have been posted.
// Only one tile is in registers, so four blocks fit on a multiprocessor, and some are always loading.
#pragma once

#include <lanewise/detail/select_rules.cuh>
#include <lanewise/detail/select_tally.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

struct select_policy {
  static constexpr int threads = 256;
  static constexpr int blocks_per_processor = 4;
  static constexpr int bytes_per_thread = 128;  ///< Of a tile, at most.
};

template <class T>
struct select_arrays {
  const T* in;
  std::int64_t size;
  T* out;  ///< Apart from `in`, or the very same items.
  std::int64_t* count;
  void* lengths = nullptr;  ///< For run-length encoding: the distance from each kept item to the next, or to the end.
  int length_bytes = 0;     ///< 4 or 8.

  __device__ void set_length(std::int64_t index, std::int64_t length) const {
    if (length_bytes == 4) {
      static_cast<std::uint32_t*>(lengths)[index] = static_cast<std::uint32_t>(length);
    } else {
      static_cast<std::int64_t*>(lengths)[index] = length;
    }
  }
};

/// Each warp has a span of a tile, which it holds as rows of 32 packs.
template <class T, class Policy, bool Lengths>
struct select_tiling {
  using item_type = T;
  static constexpr bool lengths = Lengths;
  static constexpr int pack_items = items_per_pack(sizeof(T));
  static constexpr int warps = Policy::threads / warp_size;
  static constexpr int most_thread_items = sizeof(T) == 1 ? 64 : 32;  ///< More would not fit the registers.
  /// In registers. An item that is not held in a pack's words takes one for each of its fields, however narrow.
  static constexpr int held_bytes =
      pack_bytes % sizeof(T) == 0 ? sizeof(T) : 4 * sizeof(T) / smaller<int>(alignof(T), 4);
  static constexpr int rows = larger(smaller(Policy::bytes_per_thread / held_bytes, most_thread_items) / pack_items, 1);
  static constexpr int row_items = warp_size * pack_items;
  static constexpr int warp_items = rows * row_items;
  static constexpr int items = warps * warp_items;
  static constexpr int shared_bytes = items * (sizeof(T) + (Lengths ? sizeof(std::uint16_t) : 0));
  static_assert(items < 1 << 16, "counts and places within a tile have 16 bits");

  /// A bit for each of a thread's items.
  using marks = std::conditional_t<rows * pack_items <= 32, std::uint32_t, std::uint64_t>;

  /// Where in its warp's span this thread's item is.
  __device__ static int place_of(int row, int item) { return row * row_items + lane_index() * pack_items + item; }
};

/// Clears the marks of items past the end, where the span has only `available` items.
template <class Tiling>
__device__ typename Tiling::marks within(typename Tiling::marks marks, std::int64_t available) {
  if (available >= Tiling::warp_items) return marks;
  const auto present = static_cast<int>(larger<std::int64_t>(available, 0));
  const int whole_rows = present / Tiling::row_items;
  const int mine =
      whole_rows * Tiling::pack_items + clamped(present - Tiling::place_of(whole_rows, 0), 0, Tiling::pack_items);
  return mine == Tiling::rows * Tiling::pack_items ? marks : marks & ((typename Tiling::marks{1} << mine) - 1);
}

template <class Tiling>
__device__ tile_tally tally_of_warp(typename Tiling::marks marks, int warp) {
  unsigned end = 0;
  if constexpr (Tiling::lengths) {
    const int last = 63 - __clzll(static_cast<long long>(marks));
    if (marks != 0) {
      end = warp * Tiling::warp_items + Tiling::place_of(last / Tiling::pack_items, last % Tiling::pack_items) + 1;
    }
    end = warp_greatest(end);
  }
  return {static_cast<std::uint16_t>(warp_sum(__popcll(marks))), static_cast<std::uint16_t>(end)};
}

/// A warp's kept items, side by side in shared memory.
template <class Tiling>
class warp_stage {
  using T = typename Tiling::item_type;

 public:
  __device__ explicit warp_stage(int warp)
      : items_(dynamic_shared<T>() + warp * Tiling::warp_items),
        places_(reinterpret_cast<std::uint16_t*>(dynamic_shared<T>() + Tiling::items) + warp * Tiling::warp_items) {}

  __device__ void fill(const pack<T> (&rows)[Tiling::rows], typename Tiling::marks marks) const {
    // The counts of several rows share a word, so that one scan across the lanes serves them all.
    constexpr int field_bits = Tiling::row_items < 256 ? 8 : 16;
    constexpr int rows_per_scan = 32 / field_bits;
    const auto marks_of = [&](int row) {
      return static_cast<unsigned>(marks >> row * Tiling::pack_items) & ((1U << Tiling::pack_items) - 1);
    };
    unsigned row_start = 0;
#pragma unroll
    for (int top = 0; top < Tiling::rows; top += rows_per_scan) {
      const int bottom = smaller(top + rows_per_scan, Tiling::rows);
      unsigned counts = 0;
#pragma unroll
      for (int row = top; row < bottom; ++row) counts += __popc(marks_of(row)) << (row - top) * field_bits;
      const lane_prefix<unsigned> lanes = warp_scan(counts, 0U, [](unsigned a, unsigned b) { return a + b; });
#pragma unroll
      for (int row = top; row < bottom; ++row) {
        const auto field = [&](unsigned word) { return word >> (row - top) * field_bits & ((1U << field_bits) - 1); };
        const auto items = rows[row].unpack();
        unsigned slot = row_start + field(lanes.exclusive);
#pragma unroll
        for (int item = 0; item < Tiling::pack_items; ++item) {
          if ((marks_of(row) >> item & 1) == 0) continue;
          items_[slot] = items.items[item];
          if constexpr (Tiling::lengths) places_[slot] = static_cast<std::uint16_t>(Tiling::place_of(row, item));
          ++slot;
        }
        row_start += field(lanes.total);
      }
    }
  }

  /// Writes `count` items, which came from the span that starts at `first` and follow those of `before`.
  __device__ void drain(const select_arrays<T>& arrays, const input_tally& before, int count,
                        std::int64_t first) const {
    T* out = arrays.out + before.count;
    // In place, a span with nothing dropped up to its end stays as it is: the next tile may be reading its last item.
    if (out != arrays.in + first || count < Tiling::warp_items) {
      for_each_slot(out, count, [&](int slot) { out[slot] = items_[slot]; });
    }
    if constexpr (Tiling::lengths) {
      // Each kept item ends the run before it.
      if (lane_index() == 0 && before.count > 0) {
        arrays.set_length(before.count - 1, first + places_[0] + 1 - before.end);
      }
      const auto write_lengths = [&](auto* lengths) {
        for_each_slot(lengths, count - 1, [&](int slot) { lengths[slot] = places_[slot + 1] - places_[slot]; });
      };
      if (arrays.length_bytes == 4) {
        write_lengths(static_cast<std::uint32_t*>(arrays.lengths) + before.count);
      } else {
        write_lengths(static_cast<std::int64_t*>(arrays.lengths) + before.count);
      }
    }
  }

 private:
  /// Shares out `count` slots among the lanes so that each store of the warp starts on a boundary of `out`'s memory.
  template <class Out, class Write>
  __device__ static void for_each_slot(const Out* out, int count, Write write) {
    int slot = lane_index() - static_cast<int>(reinterpret_cast<std::uintptr_t>(out) / sizeof(Out) % warp_size);
    if (slot >= 0 && slot < count) write(slot);
#pragma unroll 4
    for (slot += warp_size; slot < count; slot += warp_size) write(slot);
  }

  T* items_;
  std::uint16_t* places_;  ///< Of each item in the span.
};

template <class T, class Rule, class Policy, bool Lengths>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    select_tiles_kernel(const Rule rule, const select_arrays<T> arrays, const tile_board<tile_tally> board) {
  using tiling = select_tiling<T, Policy, Lengths>;
  __shared__ shared_slot<tile_tally> warp_tallies[tiling::warps];
  __shared__ unsigned first_ticket;
  __shared__ unsigned next_ticket;
  const int warp = uniform(warp_index());
  const unsigned none = board.tiles;  // And so is any ticket past it.
  const bool alone = board.tiles == 1;
  const bool one_tile_each = gridDim.x == board.tiles;
  // A tile is then written over earlier ones, so their posts must also say that they have been read.
  const bool in_place = arrays.in == arrays.out;
  const auto tile_start = [](unsigned tile) { return std::int64_t{tile} * tiling::items; };
  const auto span_start = [&](unsigned tile) { return tile_start(tile) + warp * tiling::warp_items; };

  const warp_stage<tiling> stage(warp);
  tally_prefix<tiling> prefix;
  unsigned held_tile = none;  // The one on the stage.
  tile_tally held{};          // Of this warp's span.
  tile_tally held_before{};   // Of the tile's earlier spans.

  if (threadIdx.x == 0) first_ticket = alone ? 0 : board.take_ticket();
  __syncthreads();  // The ticket is written.
  for (unsigned tile = uniform(first_ticket); tile < none || held_tile < none;) {
    pack<T> rows[tiling::rows] = {};
    typename tiling::marks marks = 0;
    unsigned drawn = none;
    if (tile < none) {
      const span_of<T> span{arrays.in, arrays.size, span_start(tile)};
      // Padded with a real item, since a user's predicate may be fit for no others.
      load_rows(rows, span.in + span.first, span.available(),
                span.available() < tiling::warp_items ? span.in[span.size - 1] : T{});
      if (threadIdx.x == 0 && !one_tile_each) drawn = board.take_ticket();
      marks = within<tiling>(rule.template mark<tiling>(rows, span), span.available());
    }
    const tile_tally kept = tally_of_warp<tiling>(marks, warp);
    if (lane_index() == 0) warp_tallies[warp].set(kept);
    if (threadIdx.x == 0) next_ticket = drawn;
    __syncthreads();  // The warps' tallies and the ticket are written, and the stage is filled.

    const auto warps = warp_scan(
        warp_tallies[lane_index() % tiling::warps].get(), tile_tally{},
        [](const tile_tally& a, const tile_tally& b) { return a + b; }, tiling::warps);
    if (threadIdx.x == 0 && tile < none && !alone) {
      if (in_place) __threadfence();
      board.post(tile, warps.total);
    }
    const tile_tally kept_before = shuffle_from(warps.exclusive, warp);
    const unsigned next_tile = uniform(next_ticket);

    if (held_tile < none) {
      const input_tally before =
          prefix.before(board, held_tile, warp, in_place) + in_input(held_before, tile_start(held_tile));
      if (held.count > 0) stage.drain(arrays, before, held.count, span_start(held_tile));
      if (held_tile == none - 1 && threadIdx.x == Policy::threads - 1) {
        const input_tally all = before + in_input(held, tile_start(held_tile));
        *arrays.count = all.count;
        if constexpr (Lengths) arrays.set_length(all.count - 1, arrays.size + 1 - all.end);
      }
      __syncwarp();  // The stage has been read.
    } else {
      __syncthreads();  // The tallies and the ticket have been read; tally_prefix has a barrier of its own.
    }
    if (kept.count > 0) stage.fill(rows, marks);
    held_tile = tile;
    held = kept;
    held_before = kept_before;
    tile = next_tile;
  }
  if (!alone) board.leave();
}

/// With `Lengths`, the rule must keep the first item.
template <class Policy = select_policy, bool Lengths = false, class T, class Rule>
void select_tiles(call& run, const Rule& rule, const select_arrays<T>& arrays) {
  using tiling = select_tiling<T, Policy, Lengths>;
  if (arrays.size == 0) return run.zero(arrays.count, sizeof(std::int64_t));
  const std::int64_t tiles = divide_up(arrays.size, tiling::items);
  const std::int64_t blocks = smaller<std::int64_t>(tiles, run.limits().processors * Policy::blocks_per_processor);
  launch(run, select_tiles_kernel<T, Rule, Policy, Lengths>, {blocks, Policy::threads, tiling::shared_bytes}, rule,
         arrays, tile_board<tile_tally>::make(run, tiles));
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
