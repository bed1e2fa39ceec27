// Sorts chunks that fit in shared memory: a small array, some short segments, or the buckets that passes have left.
//
// The keys of a bucket are spread about evenly between its least and its greatest. So interpolation drops them into as
// many bins as there are keys, most of which get one or none, and small sorting networks put each bin in order. That
// takes the same time whatever the width of the keys. If a bin is crowded, a radix sort of the indices takes over.
#pragma once

#include <initializer_list>

#include "patterns/sort/networks.cuh"
#include "patterns/sort/survey.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

/// Which segment each position of a chunk is in. For each row of 32 positions, it has a bit where a segment starts, and
/// the bounds of the segments that the row's ends are in.
struct segment_row {
  unsigned starts;
  std::uint16_t first_start;
  std::uint16_t last_end;

  struct bounds {
    unsigned start;
    unsigned end;
  };

  /// Bit i is set if a segment starts at `position + i`. The map has a spare row for this.
  __device__ static unsigned starts_from(const segment_row* map, unsigned position) {
    const segment_row* row = map + position / warp_size;
    return static_cast<unsigned>((std::uint64_t{row[1].starts} << 32 | row[0].starts) >> position % warp_size);
  }

  __device__ static bounds around(const segment_row* map, unsigned position) {
    const segment_row row = map[position / warp_size];
    const unsigned row_start = position - position % warp_size;
    const unsigned up_to_here = (2U << position % warp_size) - 1;
    const unsigned before = row.starts & up_to_here;
    const unsigned after = row.starts & ~up_to_here;
    return {before != 0 ? row_start + 31 - __clz(before) : row.first_start,
            after != 0 ? row_start + __ffs(after) - 1 : row.last_end};
  }
};

/// Where a chunk's arrays start in shared memory, in bytes. Its ranks come first.
struct chunk_layout {
  int bins;
  int sources;  ///< Values are staged in all that comes before this.
  int map;
  int end;
};

template <class Key, class Policy>
class chunk_block {
 public:
  using rank = rank_type<Key>;
  static constexpr int threads = Policy::chunk_threads;
  static constexpr int rows = Policy::chunk_rows;
  static constexpr int bins = threads * 16;  ///< Of 16 bits, so they take the room of the radix sort's counters.
  static constexpr int padding = 16;         ///< Slots past the end: for the last network, and for lanes with no key.
  static_assert(rows * threads <= bins && rows * threads + padding < 1 << 16);

  static chunk_layout layout_for(const problem& job, int capacity) {
    const int slots = capacity + padding;
    const int rank_bytes = slots * static_cast<int>(sizeof(rank));
    const int sources = larger(rank_bytes + digit_counters<threads>::bytes, capacity * job.value_bytes);
    const int map = sources + slots * static_cast<int>(sizeof(std::uint16_t));
    const int map_rows = job.segments.whole() ? 0 : capacity / warp_size + 1;
    return {rank_bytes, sources, map, map + map_rows * static_cast<int>(sizeof(segment_row))};
  }

  __device__ chunk_block(const problem& job, const columns<const void>& from, const chunk_span& span,
                         const chunk_layout& layout)
      : job_(job),
        from_(from),
        span_(span),
        has_segments_(span.end_segment - span.first_segment > 1),
        ranks_{dynamic_shared<rank>()},
        bins_(reinterpret_cast<unsigned*>(dynamic_shared<char>() + layout.bins)),
        sources_(reinterpret_cast<std::uint16_t*>(dynamic_shared<char>() + layout.sources)),
        map_(reinterpret_cast<segment_row*>(dynamic_shared<char>() + layout.map)) {}

  /// Calls `meanwhile` while the keys are on their way.
  template <class Function>
  __device__ __forceinline__ void sort(Function meanwhile) {
    rank held[rows] = {};
    load(from_.keys, Key{}, held);
    meanwhile();
    find_ranks(held);
    with_bins([&](auto bin_of) {
      each_row([&](int row, int position) { take_from(bin_of(held[row], position), position); });
    });
    __syncthreads();  // Every key is counted.
    const int fullest = scan_bins();
    if (fullest <= Policy::most_in_bin) {
      // Finding each bin again costs less than the registers to remember it.
      with_bins([&](auto bin_of) {
        place_ranks(held, [&](int row, int position) { return take_from(bin_of(held[row], position), position); });
      });
      tracks_sources_ ? sort_bins<true>(fullest) : sort_bins<false>(fullest);
      write_keys([](int slot) { return slot; });
    } else {
      tracks_sources_ = true;
      place_ranks(held, [](int, int position) { return position; });
      sort_indices();
      write_keys([&](int slot) { return sources_[slot]; });
    }
    if (!rank_gives_key_) move_column<Key>(from_.keys, job_.out.keys);
    with_value_type(job_.value_bytes, [&]<class Value>(Value) { move_column<Value>(from_.values, job_.out.values); });
  }

 private:
  /// Calls `visit(row, position)` for whole rows, so some positions are past the end. Giving those harmless work takes
  /// far fewer instructions than branching around each.
  template <class Visit>
  __device__ __forceinline__ void each_row(Visit visit) const {
    constexpr int together = Policy::chunk_rows_together;
#pragma unroll
    for (int first = 0; first < rows; first += together) {
      if (first * threads >= span_.items) break;
#pragma unroll
      for (int row = first; row < smaller(first + together, rows); ++row) visit(row, row * threads + thread_);
    }
  }

  /// Positions past the end repeat the last item.
  template <class T, class Held>
  __device__ __forceinline__ void load(const void* column, T /*type*/, Held (&held)[rows]) const {
    const T* items = opaque(static_cast<const T*>(column) + span_.begin);
    each_row([&](int row, int position) { held[row] = items[smaller<unsigned>(position, span_.items - 1)]; });
  }

  /// Turns the keys into ranks, and finds their range.
  __device__ __forceinline__ void find_ranks(rank (&held)[rows]) {
    __shared__ rank warp_ranges[2][threads / warp_size];
    __syncthreads();  // The last chunk is done with shared memory.
    digit_counters<threads>(bins_).clear();
    if (has_segments_) map_segments();

    bool odd = false;
    if constexpr (sizeof(Key) >= 4) {
      if (job_.order.kind == key_order::rule::real)
        each_row([&](int row, int) { odd |= key_order::is_odd_real(held[row]); });
    }
    rank least = ~rank{0};
    rank greatest = 0;
    with_rule<Key>(job_.order, [&](auto rank_of) {
      each_row([&](int row, int) {
        held[row] = rank_of(static_cast<Key>(held[row]));
        least = smaller(least, held[row]);
        greatest = larger(greatest, held[row]);
      });
    });
    least = warp_least(least);
    greatest = warp_greatest(greatest);
    if (lane_index() == 0) {
      warp_ranges[0][warp_index()] = least;
      warp_ranges[1][warp_index()] = greatest;
    }
    odd = __syncthreads_or(odd) != 0;  // The ranges and the map are written, and the bins are clear.
    rank_gives_key_ = job_.order.kind == key_order::rule::real ? !odd : job_.order.tells_all_apart;
    tracks_sources_ = job_.value_bytes > 0 || !rank_gives_key_ || has_segments_;

    const int warp = lane_index() % (threads / warp_size);
    least_ = warp_least(warp_ranges[0][warp]);
    range_ = (warp_greatest(warp_ranges[1][warp]) - least_) | 1;
  }

  __device__ unsigned spare_bits() const {
    return sizeof(rank) == 8 ? __clzll(range_) : __clz(static_cast<unsigned>(range_));
  }

  __device__ void map_segments() const {
    const segmentation& segments = job_.segments;
    const auto local = [&](std::int64_t segment) { return static_cast<int>(segments.start(segment) - span_.begin); };
    const auto first_from = [&](int position) {
      return first_segment_from(segments, span_.first_segment, span_.end_segment, span_.begin + position);
    };
#pragma unroll 1
    for (int position = thread_ * warp_size; position < span_.items + warp_size; position += threads * warp_size) {
      std::int64_t next = first_from(position + 1);
      segment_row row{local(next - 1) == position, static_cast<std::uint16_t>(local(next - 1)), 0};
      for (; next < span_.end_segment && local(next) < smaller(position + warp_size, span_.items); ++next) {
        if (local(next + 1) == local(next))
          next = first_from(local(next) + 1) - 1;  // There may be millions of empty ones.
        row.starts |= 1U << (local(next) - position);
      }
      row.last_end = static_cast<std::uint16_t>(local(next));
      map_[position / warp_size] = row;
    }
  }

  /// Calls `visit(bin_of)`, which takes a rank and its position.
  template <class Visit>
  __device__ __forceinline__ void with_bins(Visit visit) const {
    // A fraction is the top 32 bits of the range. Times `reciprocal`, over 2^48, it is under 1.
    const unsigned spare = opaque(spare_bits());
    const auto fraction_of = [&](rank above) {
      return static_cast<unsigned>(above << spare >> (8 * sizeof(rank) - 32));
    };
    const unsigned reciprocal = ~0U / ((fraction_of(range_) >> 16) + 1);
    if (!has_segments_) {
      const unsigned scale = bins * reciprocal >> 16;
      return visit([&](rank value, int) { return multiply_high(fraction_of(value - least_), scale); });
    }
    // A segment has bins in proportion to its length.
    const unsigned bins_per_item = (unsigned{bins} << 16) / span_.items;
    visit([&](rank value, int position) {
      const auto [start, end] = segment_row::around(map_, smaller(position, span_.items - 1));
      const unsigned first = start * bins_per_item >> 16;
      const unsigned scale = ((end * bins_per_item >> 16) - first) * reciprocal >> 16;
      return first + multiply_high(fraction_of(value - least_), scale);
    });
  }

  /// Adds a key to a bin's counter, and returns what that was before.
  __device__ unsigned take_from(unsigned bin, int position) const {
    const unsigned half = bin % 2 * 16;
    return atomicAdd(bins_ + bin / 2, unsigned{position < span_.items} << half) >> half & 0xffff;
  }

  /// Turns each bin's count into its start, and returns the greatest count. A lane has two packs of eight, a warp's row
  /// apart, and scans both in one word.
  __device__ int scan_bins() const {
    constexpr unsigned both_halves = 0x10001;
    __shared__ unsigned warp_totals[threads / warp_size];  // With the greatest count in the high half.
    uint4* mine = reinterpret_cast<uint4*>(bins_) + warp_index() * 2 * warp_size + lane_index();
    const uint4 packs[] = {mine[0], mine[warp_size]};
    unsigned fullest = 0;
#pragma unroll
    for (const uint4& some : packs) {
      for (const unsigned pair : {some.x, some.y, some.z, some.w}) fullest = larger(fullest, larger(pair, pair << 16));
    }
    fullest = warp_greatest(fullest) >> 16;
    const auto sum = [](const uint4& some) { return (some.x + some.y + some.z + some.w) * both_halves >> 16; };
    const auto add = [](unsigned a, unsigned b) { return a + b; };
    const lane_prefix<unsigned> lanes = warp_scan(sum(packs[0]) | sum(packs[1]) << 16, 0U, add);
    if (lane_index() == 0) warp_totals[warp_index()] = lanes.total * both_halves >> 16 | fullest << 16;
    __syncthreads();  // Every warp's total is written.
    const unsigned theirs = warp_totals[lane_index() % (threads / warp_size)];
    const unsigned before = warp_sum(lane_index() < warp_index() ? theirs & 0xffff : 0);

    const unsigned starts[] = {before + (lanes.exclusive & 0xffff),
                               before + (lanes.total & 0xffff) + (lanes.exclusive >> 16)};
#pragma unroll
    for (int part = 0; part < 2; ++part) {
      unsigned start = starts[part];
      const auto next = [&](unsigned pair) {
        const unsigned result = start * both_halves + (pair << 16);
        start += pair * both_halves >> 16;
        return result;
      };
      mine[part * warp_size] = {next(packs[part].x), next(packs[part].y), next(packs[part].z), next(packs[part].w)};
    }
    __syncthreads();  // The starts are written.
    return static_cast<int>(warp_greatest(theirs) >> 16);
  }

  template <class Function>
  __device__ __forceinline__ void place_ranks(const rank (&held)[rows], Function slot_of) const {
    const int tracked_items = tracks_sources_ ? span_.items : 0;
    each_row([&](int row, int position) {
      const unsigned slot = slot_of(row, position);
      if (position < span_.items) ranks_[slot] = held[row];
      if (position < tracked_items) sources_[slot] = static_cast<std::uint16_t>(position);
    });
    if (thread_ < padding) {
      ranks_[span_.items + thread_] = ~rank{0};
      sources_[span_.items + thread_] = 0xffff;
    }
    __syncthreads();  // Every rank is in its slot.
  }

  template <bool Tracked>
  __device__ void sort_bins(int fullest) const {
    using network = eight_items<rank, Tracked>;
    const int rounds = (fullest + network::half - 2) / network::half + 1;  // The halves that a bin may lie in.
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll 1
      for (int first = thread_ * network::count + round % 2 * network::half; first < span_.items;
           first += threads * network::count) {
        const unsigned starts = Tracked && has_segments_ ? segment_row::starts_from(map_, first) : 0;
        network items(ranks_, sources_, first, starts);
        if (round == 0) items.sort_halves();
        items.merge_halves();
        items.store();
      }
      __syncthreads();  // The round is done.
    }
  }

  /// Warps start on a line of the output, so that no sector but the chunk's first and last is written in two parts.
  template <class T>
  __device__ int first_slot(const T* out) const {
    const auto lead = static_cast<int>(reinterpret_cast<std::uintptr_t>(out) / sizeof(T) % warp_size);
    return thread_ - lead + (thread_ < lead ? threads : 0);
  }

  template <class Function>
  __device__ __forceinline__ void write_keys(Function source_of) const {
    if (!rank_gives_key_) return;
    Key* out = opaque(static_cast<Key*>(job_.out.keys) + span_.begin);
#pragma unroll 4
    for (int slot = first_slot(out); slot < span_.items; slot += threads) {
      out[slot] = job_.order.template key_of<Key>(ranks_[source_of(slot)]);
    }
  }

  /// Least significant digit first: those of the ranks, and then those of where each key's segment starts.
  __device__ void sort_indices() const {
    constexpr int group = four_digits::count;
    const stretch mine = stretch::of<threads>(span_.items);
    const digit_counters<threads> counters(bins_);
    const int rank_places = divide_up(static_cast<int>(8 * sizeof(rank) - spare_bits()), digit_bits);
    const int places = rank_places + (has_segments_ ? divide_up(bits_for(span_.items), digit_bits) : 0);
#pragma unroll 1
    for (int place = 0; place < places; ++place) {
      counters.clear();
      unsigned indices[rows] = {};
      four_digits digits[rows / group] = {};
      mine.for_each_group<rows>([&](int index, int row) {
        digits[index] = four_digits::of([&](int next) {
                          const unsigned source =
                              row + next < mine.held ? sources_[mine.first + (row + next) * warp_size] : 0;
                          indices[row + next] = source;
                          if (place < rank_places)
                            return static_cast<unsigned>((ranks_[source] - least_) >> place * digit_bits);
                          return segment_row::around(map_, source).start >> (place - rank_places) * digit_bits;
                        }).padded(mine.held - row);
        counters.count(digits[index]);
      });
      __syncthreads();  // Every warp has counted, and has read the order.
      counters.scan(counters.total());
      mine.for_each_group<rows>([&](int index, int row) {
        unsigned slots[group];
        counters.take_in_order(digits[index], slots);
#pragma unroll
        for (int next = 0; next < group; ++next) {
          if (row + next < mine.held) sources_[slots[next]] = static_cast<std::uint16_t>(indices[row + next]);
        }
      });
      __syncthreads();  // The order is written, and the counters have been used up.
    }
  }

  /// Through shared memory, since `to` may be `from`. With no `from`, the items are the keys' positions.
  template <class T>
  __device__ __forceinline__ void move_column(const void* from, void* to) const {
    T* out = opaque(static_cast<T*>(to) + span_.begin);
    if (from == nullptr) {
      const bool in_lines = has_segments_ && job_.segments.offsets == nullptr;
      const std::int64_t first = job_.position(span_.begin);
      for (int slot = first_slot(out); slot < span_.items; slot += threads) {
        const unsigned source = sources_[slot];
        out[slot] = static_cast<T>(in_lines ? source - segment_row::around(map_, source).start : first + source);
      }
      return;
    }
    T* staged = dynamic_shared<T>();
    T held[rows] = {};
    load(from, T{}, held);
    __syncthreads();  // The ranks or the last column have been read.
    each_row([&](int row, int position) {
      if (position < span_.items) staged[position] = held[row];
    });
    __syncthreads();  // The items are staged.
#pragma unroll 4
    for (int slot = first_slot(out); slot < span_.items; slot += threads) out[slot] = staged[sources_[slot]];
  }

  const problem& job_;
  columns<const void> from_;
  chunk_span span_;
  bool has_segments_;
  // Opaque, or the compiler keeps every address made from it from chunk to chunk, and runs out of registers.
  int thread_ = static_cast<int>(opaque(threadIdx.x));
  swizzled<rank> ranks_;
  unsigned* bins_;
  std::uint16_t* sources_;  ///< For each slot: the position that its key came from.
  segment_row* map_;

  bool rank_gives_key_ = false;
  bool tracks_sources_ = false;
  rank least_ = 0;
  rank range_ = 0;
};

/// With no agenda, the whole array is one chunk.
template <class Key, class Policy>
__global__ void __launch_bounds__(Policy::chunk_threads, Policy::chunk_blocks)
    sort_chunks(const __grid_constant__ problem job, const __grid_constant__ workplace work, const chunk_layout layout,
                std::int64_t listed_chunks) {
  const bool after_cut = work.cuts != nullptr;
  const std::int64_t chunks = !after_cut ? listed_chunks : work.plan->cut_fails != 0 ? 0 : work.plan->chunks;
  if (blockIdx.x >= chunks) return;
  const columns<const void> from = work.memory.from(after_cut ? work.plan->cut_in : location::in);
  const auto span_of = [&](std::int64_t chunk) {
    if (chunk >= chunks) return chunk_span{};
    if (after_cut) return chunk_span{work.cuts[chunk], 0, 1, static_cast<int>(work.cuts[chunk + 1] - work.cuts[chunk])};
    return work.chunks != nullptr ? work.chunks[chunk] : chunk_span{0, 0, 1, static_cast<int>(job.size)};
  };
  chunk_span next = span_of(blockIdx.x);
  for (unsigned chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
    const chunk_span span = next;
    next = span_of(chunk + gridDim.x);
    if (span.items == 0) continue;
    note_progress();
    chunk_block<Key, Policy>(job, from, span, layout).sort([&] {
      constexpr int threads = Policy::chunk_threads;
      if (from.values != nullptr) prefetch_items<threads>(from.values, job.value_bytes, span.begin, span.items);
      prefetch_items<threads>(from.keys, sizeof(Key), next.begin, next.items);
    });
  }
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
