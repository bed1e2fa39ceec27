// Sorts chunks that fit in shared memory: a small array, some short segments, or the buckets that passes have left.
//
// The keys of a bucket are spread about evenly between its least and its greatest. So interpolation drops them into as
// many bins as there are keys, most of which get one or none, and each key then counts the smaller ones in its bin. That
// takes the same time whatever the width of the keys. If a bin is crowded, a radix sort of the indices takes over.
#pragma once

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

template <class Key, class Policy>
class chunk_block {
 public:
  using rank = rank_type<Key>;
  static constexpr int threads = Policy::threads;
  static constexpr int rows = Policy::chunk_rows;
  static constexpr int bins = threads * 16;  ///< Of 16 bits, so they take the room of the radix sort's counters.
  static constexpr int fixed_bytes = digit_counters<threads>::bytes;
  static constexpr int item_bytes = sizeof(rank) + 2 * sizeof(std::uint16_t);
  static_assert(rows * threads <= bins && rows * threads < 1 << 16);

  __device__ chunk_block(const problem& job, const columns<const void>& from, const chunk_span& span, int capacity)
      : job_(job), from_(from), span_(span), has_segments_(span.end_segment - span.first_segment > 1) {
    // Everything before `order_` is free by the time that values move, and holds them.
    ranks_ = dynamic_shared<rank>();
    bins_ = reinterpret_cast<unsigned*>(ranks_ + capacity);
    sources_ = reinterpret_cast<std::uint16_t*>(bins_ + bins / 2);
    order_ = sources_ + capacity;
    map_ = reinterpret_cast<segment_row*>(order_ + capacity);
  }

  __device__ __forceinline__ void sort() {
    rank held[rows];
    load(held);
    unsigned places[rows] = {};
    if (drop_in_bins(held, places)) {
      scan_bins();
      each_held([&](int row, int position) {
        const unsigned slot = bin_start(places[row] >> 16) + (places[row] & 0xffff);
        ranks_[slot] = held[row];
        if (tracks_sources_) sources_[slot] = static_cast<std::uint16_t>(position);
      });
      __syncthreads();  // Every key is in its bin.
      tracks_sources_ ? sort_bins<true>() : sort_bins<false>();
    } else {
      each_held([&](int row, int position) {
        ranks_[position] = held[row];
        order_[position] = static_cast<std::uint16_t>(position);
      });
      sort_indices();
    }
    if (!rank_gives_key_) move_column<Key>(from_.keys, job_.out.keys);
    with_value_type(job_.value_bytes, [&]<class Value>(Value) { move_column<Value>(from_.values, job_.out.values); });
  }

 private:
  template <class Visit>
  __device__ __forceinline__ void each_held(Visit visit) const {
    const int held = divide_up(span_.items - thread_, threads);
#pragma unroll
    for (int first = 0; first < rows; first += 2) {
      if (first * threads >= span_.items) break;
#pragma unroll
      for (int row = first; row < first + 2; ++row) {
        if (row < held) visit(row, row * threads + thread_);
      }
    }
  }

  /// Loads the keys as ranks, and finds their range.
  __device__ __forceinline__ void load(rank (&held)[rows]) {
    __shared__ rank warp_ranges[2][threads / warp_size];
    const Key* keys = static_cast<const Key*>(from_.keys) + span_.begin;
    const int count = divide_up(span_.items - thread_, threads);
#pragma unroll
    for (int row = 0; row < rows; ++row) held[row] = row < count ? (keys + thread_)[row * threads] : 0;
    __syncthreads();  // The last chunk is done with shared memory.
    digit_counters<threads>(bins_).clear();
    if (has_segments_) map_segments();

    bool odd = false;
    if constexpr (sizeof(Key) >= 4) {
      if (job_.order.kind == key_order::rule::real) each_held([&](int row, int) { odd |= key_order::is_odd_real(held[row]); });
    }
    rank least = ~rank{0};
    rank greatest = 0;
    with_rule<Key>(job_.order, [&](auto rank_of) {
      each_held([&](int row, int) {
        held[row] = rank_of(static_cast<Key>(held[row]));
        least = smaller(least, held[row]);
        greatest = larger(greatest, held[row]);
      });
    });
    least = warp_least(least);
    greatest = ~warp_least<rank>(~greatest);
    if (lane_index() == 0) {
      warp_ranges[0][warp_index()] = least;
      warp_ranges[1][warp_index()] = greatest;
    }
    odd = __syncthreads_or(odd) != 0;  // The ranges and the map are written, and the bins are clear.
    rank_gives_key_ = job_.order.kind == key_order::rule::real ? !odd : job_.order.tells_all_apart;
    tracks_sources_ = job_.value_bytes > 0 || !rank_gives_key_;

    const int warp = lane_index() % (threads / warp_size);
    least_ = warp_least(warp_ranges[0][warp]);
    const rank range = (~warp_least<rank>(~warp_ranges[1][warp]) - least_) | 1;
    spare_bits_ = sizeof(rank) == 8 ? __clzll(range) : __clz(static_cast<unsigned>(range));
    per_fraction_ = ~0U / ((fraction_of(range) >> 16) + 1);
    bins_per_item_ = (unsigned{bins} << 16) / span_.items;
  }

  __device__ void map_segments() const {
    const segmentation& segments = job_.segments;
    const auto local = [&](std::int64_t segment) { return static_cast<int>(segments.start(segment) - span_.begin); };
    const auto first_from = [&](int position) {
      return first_segment_from(segments, span_.first_segment, span_.end_segment, span_.begin + position);
    };
#pragma unroll 1
    for (int position = thread_ * warp_size; position < span_.items; position += threads * warp_size) {
      std::int64_t next = first_from(position + 1);
      segment_row row{0, static_cast<std::uint16_t>(local(next - 1)), 0};
      for (; next < span_.end_segment && local(next) < position + warp_size; ++next) {
        if (local(next + 1) == local(next)) next = first_from(local(next) + 1) - 1;  // There may be millions of empty ones.
        row.starts |= 1U << (local(next) - position);
      }
      row.last_end = static_cast<std::uint16_t>(local(next));
      map_[position / warp_size] = row;
    }
  }

  /// The top 32 bits, once those that no key of the chunk has are gone.
  __device__ unsigned fraction_of(rank above_least) const {
    return static_cast<unsigned>(above_least << spare_bits_ >> (8 * sizeof(rank) - 32));
  }

  /// A segment has bins in proportion to its length. A key never leaves it, so `position` may be its old or new one.
  __device__ unsigned bin_of(rank value, unsigned position) const {
    const unsigned fraction = fraction_of(value - least_);
    if (!has_segments_) return __umulhi(fraction, bins * per_fraction_ >> 16);
    const auto [start, end] = segment_row::around(map_, position);
    const unsigned first = start * bins_per_item_ >> 16;
    return first + __umulhi(fraction, ((end * bins_per_item_ >> 16) - first) * per_fraction_ >> 16);
  }

  __device__ unsigned bin_start(unsigned bin) const { return reinterpret_cast<const std::uint16_t*>(bins_)[bin]; }

  /// A place is a bin, and in the low half how many keys came to it before. Returns false if a bin is crowded.
  __device__ __forceinline__ bool drop_in_bins(const rank (&held)[rows], unsigned (&places)[rows]) const {
    unsigned all_earlier = 0;
    each_held([&](int row, int position) {
      const unsigned bin = bin_of(held[row], position);
      const unsigned half = bin % 2 * 16;
      const unsigned earlier = atomicAdd(bins_ + bin / 2, 1U << half) >> half;
      places[row] = __byte_perm(earlier, bin, 0x5410);
      all_earlier |= earlier;
    });
    return __syncthreads_or((all_earlier & 0xffff) >= Policy::most_in_bin) == 0;  // Every key is counted.
  }

  /// Turns each bin's count into its start. A lane has two packs of eight, a warp's row apart, and scans both in one word.
  __device__ void scan_bins() const {
    constexpr unsigned both_halves = 0x10001;
    __shared__ unsigned warp_totals[threads / warp_size];
    uint4* mine = reinterpret_cast<uint4*>(bins_) + warp_index() * 2 * warp_size + lane_index();
    const uint4 packs[] = {mine[0], mine[warp_size]};
    const auto sum = [](const uint4& some) { return (some.x + some.y + some.z + some.w) * both_halves >> 16; };
    const auto add = [](unsigned a, unsigned b) { return a + b; };
    const lane_prefix<unsigned> lanes = warp_scan(sum(packs[0]) | sum(packs[1]) << 16, 0U, add);
    if (lane_index() == 0) warp_totals[warp_index()] = lanes.total * both_halves >> 16;
    __syncthreads();  // Every warp's total is written.
    const unsigned before = warp_sum(lane_index() < warp_index() ? warp_totals[lane_index()] : 0);

    const unsigned starts[] = {before + (lanes.exclusive & 0xffff), before + (lanes.total & 0xffff) + (lanes.exclusive >> 16)};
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
  }

  __device__ void write_key(unsigned slot, rank value) const {
    (static_cast<Key*>(job_.out.keys) + span_.begin)[slot] = job_.order.template key_of<Key>(value);
  }

  /// Neighbouring lanes take neighbouring slots, so they read the same few banks' words and write the same few sectors.
  template <bool TracksSources>
  __device__ void sort_bins() const {
#pragma unroll 1
    for (int slot = thread_; slot < span_.items; slot += threads) {
      const rank value = ranks_[slot];
      const int source = TracksSources ? sources_[slot] : slot;
      const unsigned bin = bin_of(value, slot);
      const int end = bin + 1 < bins ? bin_start(bin + 1) : span_.items;
      unsigned place = bin_start(bin);
#pragma unroll 1
      for (int other = place; other < end; ++other) {
        const rank theirs = ranks_[other];
        place += theirs < value || (theirs == value && (TracksSources ? sources_[other] : other) < source);
      }
      if (TracksSources) order_[place] = static_cast<std::uint16_t>(source);
      if (!TracksSources || rank_gives_key_) write_key(place, value);
    }
  }

  /// Least significant digit first: those of the ranks, and then those of where each key's segment starts.
  __device__ void sort_indices() const {
    constexpr int group = four_digits::count;
    const stretch mine = stretch::of<threads>(span_.items);
    const digit_counters<threads> counters(bins_);
    const int rank_places = divide_up(8 * static_cast<int>(sizeof(rank)) - spare_bits_, digit_bits);
    const int places = rank_places + (has_segments_ ? divide_up(bits_for(span_.items), digit_bits) : 0);
#pragma unroll 1
    for (int place = 0; place < places; ++place) {
      __syncthreads();  // The order is written, and the counters have been used up.
      counters.clear();
      unsigned indices[rows] = {};
      four_digits digits[rows / group] = {};
      mine.for_each_group<rows>([&](int index, int row) {
        digits[index] = four_digits::of([&](int next) {
          const unsigned source = row + next < mine.held ? order_[mine.first + (row + next) * warp_size] : 0;
          indices[row + next] = source;
          if (place < rank_places) return static_cast<unsigned>((ranks_[source] - least_) >> place * digit_bits);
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
          if (row + next < mine.held) order_[slots[next]] = static_cast<std::uint16_t>(indices[row + next]);
        }
      });
    }
    __syncthreads();  // The order is final.
    if (!rank_gives_key_) return;
    for (int slot = thread_; slot < span_.items; slot += threads) write_key(slot, ranks_[order_[slot]]);
  }

  /// Through shared memory, since `to` may be `from`. With no `from`, the items are the keys' positions.
  template <class T>
  __device__ __forceinline__ void move_column(const void* from, void* to) const {
    T* staged = dynamic_shared<T>();
    __syncthreads();  // The order is written, and the ranks or the last column have been read.
    if (from != nullptr) {
#pragma unroll 4
      for (int slot = thread_; slot < span_.items; slot += threads)
        staged[slot] = (static_cast<const T*>(from) + span_.begin)[slot];
      __syncthreads();  // The items are staged.
    }
    const bool in_lines = has_segments_ && job_.segments.offsets == nullptr;
    const std::int64_t first = from == nullptr ? job_.position(span_.begin) : 0;
    for (int slot = thread_; slot < span_.items; slot += threads) {
      const unsigned source = order_[slot];
      const auto position = [&] { return in_lines ? source - segment_row::around(map_, source).start : first + source; };
      (static_cast<T*>(to) + span_.begin)[slot] = from != nullptr ? staged[source] : static_cast<T>(position());
    }
  }

  const problem& job_;
  columns<const void> from_;
  chunk_span span_;
  bool has_segments_;
  // Opaque, or the compiler keeps every address made from it from chunk to chunk, and runs out of registers.
  int thread_ = static_cast<int>(opaque(threadIdx.x));
  rank* ranks_;
  unsigned* bins_;
  std::uint16_t* sources_;  ///< For each slot of the bins: where its key was.
  std::uint16_t* order_;    ///< The same for each slot of the sorted chunk.
  segment_row* map_;

  bool rank_gives_key_ = false;
  bool tracks_sources_ = false;
  rank least_ = 0;
  int spare_bits_ = 0;
  unsigned per_fraction_ = 0;   ///< A fraction times this, over 2^48, is under 1.
  unsigned bins_per_item_ = 0;  ///< Times 2^16.
};

/// With no agenda, the whole array is one chunk.
template <class Key, class Policy>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    sort_chunks(const __grid_constant__ problem job, const __grid_constant__ workplace work, std::int64_t listed_chunks) {
  const bool after_cut = work.cuts != nullptr;
  const std::int64_t chunks = !after_cut ? listed_chunks : work.plan->cut_fails != 0 ? 0 : work.plan->chunks;
  if (blockIdx.x >= chunks) return;
  const columns<const void> from = work.memory.from(after_cut ? work.plan->cut_in : location::in);
  const auto span_of = [&](std::int64_t chunk) {
    if (chunk >= chunks) return chunk_span{};
    if (after_cut) return chunk_span{work.cuts[chunk], 0, 1, static_cast<int>(work.cuts[chunk + 1] - work.cuts[chunk])};
    return work.chunks != nullptr ? work.chunks[chunk] : chunk_span{0, 0, 1, static_cast<int>(job.size)};
  };
  for (unsigned chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
    const chunk_span span = span_of(chunk);
    const chunk_span next = span_of(chunk + gridDim.x);
    prefetch_items<Policy::threads>(from.keys, sizeof(Key), next.begin, next.items);
    if (from.values != nullptr) prefetch_items<Policy::threads>(from.values, job.value_bytes, span.begin, span.items);
    if (span.items > 0) chunk_block<Key, Policy>(job, from, span, work.chunk_capacity).sort();
  }
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
