// Moves each key to its part through buckets in shared memory.
//
// Memory is fast only when written in whole sectors, and a tile holds just a few keys for each of thousands of parts.
// So a block keeps a bucket for each digit. Round after round it drops a tile of keys into the buckets, writes out each
// bucket's whole granules, and keeps the odd keys for the next round. Granules are claimed from one cursor for each
// part, so all blocks together write each part from front to back and L2 sees whole lines.
//
// A bucket need not hold all its keys. Those that do not fit *spill*: they stay in registers until their granules are
// claimed, and go straight out.
//
// A part starts and ends off a granule boundary. The keys left at the very end fill those two gaps. If they are too
// few, the part's last granule runs past its end, and *wraps* around into the gap at its start.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>

#include "patterns/partition/tile.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// Stands for the value of a key that has none.
struct no_value {};

struct bucket_shape {
  unsigned capacity;  ///< Items: more than a granule, and whole packs of keys and of values.
  int lanes_log2;     ///< Of the threads that write one bucket out.
};

/// A bucket's word in shared memory. Ranking adds to the count, and claiming rewrites all three fields.
struct bucket_state {
  unsigned word;

  __device__ static bucket_state of(unsigned count, unsigned claimed, bool wraps) {
    return {count | claimed << 16 | unsigned{wraps} << 31};
  }
  __device__ unsigned count() const { return word & 0xffff; }
  __device__ unsigned claimed() const { return word >> 16 & 0x7fff; }  ///< Items, in whole granules.
  __device__ bool wraps() const { return word >> 31 != 0; }
};

/// `bounds` are the start and end of the part.
__device__ inline std::int64_t wrapped(std::int64_t position, const std::int64_t* bounds) {
  return position < bounds[1] ? position : position - (bounds[1] - bounds[0]);
}

/// The keys or the values: their buckets, and where they go.
template <class T>
struct column {
  T* buckets;
  T* out;

  /// One lane's part of writing out a bucket's claimed items, and of moving the odd ones to its front.
  template <bool Wraps>
  __device__ void flush(unsigned digit, bucket_state state, std::int64_t position, const std::int64_t* bounds,
                        const bucket_shape& shape, unsigned lane) const {
    using whole = pack<T>;
    T* bucket = buckets + digit * shape.capacity;
    const unsigned first = lane * whole::count;
    const unsigned claimed = state.claimed();
    const unsigned present = smaller(claimed, shape.capacity);
#pragma unroll 1
    for (unsigned item = first; item < present; item += whole::count << shape.lanes_log2) {
      if constexpr (Wraps) {
#pragma unroll 1
        for (unsigned one = item; one < item + whole::count; ++one) out[wrapped(position + one, bounds)] = bucket[one];
      } else {
        store_global(reinterpret_cast<uint4*>(out + position + item), whole::load(bucket + item).bits);
      }
    }
    // There are lanes enough for a granule, and each overwrites only the pack that it read first: so no barrier.
    if (first < state.count() && claimed + first < shape.capacity)
      whole::load(bucket + claimed + first).store(bucket + first);
  }
};

template <class Key, class Value, class Policy>
class bucket_block {
 public:
  static constexpr bool has_values = !std::is_same_v<Value, no_value>;
  static constexpr int threads = Policy::threads;
  static constexpr int item_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0);
  static constexpr int items = Policy::bytes_per_thread / item_bytes;
  static constexpr int tile_items = threads * items;
  /// A sector of the narrower column.
  static constexpr unsigned granule = sector_bytes / (has_values ? smaller(sizeof(Key), sizeof(Value)) : sizeof(Key));
  static_assert(tile_items + granule <= 0x7fff, "a bucket_state must hold a whole tile and the odd keys");

  __device__ bucket_block(const columns<const void>& from, const columns<void>& to, const pass& step,
                          const claims& output, const bucket_shape& shape)
      : from_(from), step_(step), output_(output), shape_(shape) {
    states_ = dynamic_shared<unsigned>();
    claims_ = states_ + round_up(step.digits, 2);
    keys_ = {reinterpret_cast<Key*>(claims_ + round_up(step.digits, 2)), static_cast<Key*>(to.keys)};
    values_ = {reinterpret_cast<Value*>(keys_.buckets + step.digits * shape.capacity), static_cast<Value*>(to.values)};
  }

  /// Moves items `begin` to `end - 1` of a segment. With `together`, every block calls it for the same items, and they
  /// draw tickets for the tiles: multiprocessors differ in speed by several percent.
  __device__ __forceinline__ void scatter(int segment, std::int64_t begin, std::int64_t end, bool together) {
    __shared__ unsigned ticket;
    digits_ = step_.digits_in(segment);
    first_part_ = segment * step_.digits;
    for (int digit = threadIdx.x; digit < digits_; digit += threads) states_[digit] = 0;
    __syncthreads();  // The buckets are empty.

    const unsigned team = together ? gridDim.x : 1;
    const auto tiles = static_cast<unsigned>((end - begin) / tile_items);
    const auto start_of = [&](unsigned index) { return begin + std::int64_t{index} * tile_items; };
    unsigned mine = together ? blockIdx.x : 0;
    tile current;

    // The part tile at the end goes apart, so that the loop is compiled knowing that every thread holds all its items.
    if (mine == 0 && start_of(tiles) < end) {
      const int share = my_share<threads>(end - start_of(tiles), tile_items);
      load(current, start_of(tiles), share);
      round(current, share, [] {});
    }

    if (mine < tiles) load(current, start_of(mine), items);

    for (unsigned next = mine + team; mine < tiles; mine = next, next = ticket) {
      unsigned drawn = next + 1;
      if (together && threadIdx.x == 0) drawn = 2 * team + atomicAdd(output_.tickets, 1U);
      const std::int64_t next_start = start_of(smaller(next, tiles - 1));  // A needless last load saves a branch.
      prefetch(next_start, next_start + tile_items);
      round(current, items, [&] {
        if (threadIdx.x == 0) ticket = drawn;
        load(current, next_start, items);
      });
    }
    drain();
  }

 private:
  static constexpr int claims_per_thread = Policy::most_digits / threads;

  struct tile {
    Key keys[items];
    Value values[items];
  };

  /// Moves the `count` items that each thread holds, and calls `refill` as soon as their registers are free.

  template <class Refill>
  __device__ __forceinline__ void round(const tile& current, int count, Refill refill) const {
    unsigned digits[items];
    step_.digits_of(current.keys, digits);
    place places[items];
    rank_digits(digits, count, states_, places);
    __syncthreads();  // Every bucket's count is final.

    unsigned long long cursors[claims_per_thread];
    start_claims(cursors);
    const bool spills = drop_in_buckets(current, count, places);  // While the claims are on their way.
    finish_claims(cursors);
    if (__syncthreads_or(spills) == 0) {  // The buckets and claims are written.
      refill();
      flush();
    } else {
      flush();
      __syncthreads();  // The buckets have been read.
      place_spilled(current, places);
      refill();
    }
    __syncthreads();  // The buckets and claims have been read.
  }

  __device__ void load(tile& into, std::int64_t begin, int count) const {
    load_striped<threads>(into.keys, static_cast<const Key*>(from_.keys) + begin, count);
    if constexpr (has_values)
      load_striped<threads>(into.values, static_cast<const Value*>(from_.values) + begin, count);
  }

  __device__ void prefetch(std::int64_t begin, std::int64_t end) const {
    prefetch_tile<threads>(from_.keys, sizeof(Key), begin, end);
    if constexpr (has_values) prefetch_tile<threads>(from_.values, sizeof(Value), begin, end);
  }

  __device__ void start_claims(unsigned long long (&cursors)[claims_per_thread]) const {
#pragma unroll
    for (int claim = 0; claim < claims_per_thread; ++claim) {
      const int digit = claim * threads + opaque(threadIdx.x);
      cursors[claim] = 0;
      if (digit >= digits_) continue;
      const unsigned long long wanted = bucket_state{states_[digit]}.count() / granule;
      if (wanted != 0)
        cursors[claim] = atomicAdd(output_.granule_cursors + first_part_ + digit, wanted - (wanted << 32));
    }
  }

  __device__ void finish_claims(const unsigned long long (&cursors)[claims_per_thread]) const {
#pragma unroll
    for (int claim = 0; claim < claims_per_thread; ++claim) {
      const int digit = claim * threads + threadIdx.x;
      if (digit >= digits_) break;
      const unsigned count = bucket_state{states_[digit]}.count();
      const auto fitting = static_cast<unsigned>(cursors[claim] >> 32);
      states_[digit] = bucket_state::of(count % granule, count - count % granule, count / granule > fitting).word;
      claims_[digit] = static_cast<unsigned>(cursors[claim]);
    }
  }

  __device__ void put(const tile& current, int item, unsigned digit, unsigned rank) const {
    keys_.buckets[digit * shape_.capacity + rank] = current.keys[item];
    if constexpr (has_values) values_.buckets[digit * shape_.capacity + rank] = current.values[item];
  }

  /// Returns whether any of this thread's keys did not fit.
  __device__ bool drop_in_buckets(const tile& current, int count, const place (&places)[items]) const {
    bool spills = false;
    for_each_held<items>(count, [&](int item) {
      const bool fits = places[item].ranks_below(shape_.capacity);
      if (fits) put(current, item, places[item].digit(), places[item].rank());
      spills |= !fits;
    });
    return spills;
  }

  __device__ std::int64_t claimed_position(unsigned digit) const {
    return std::int64_t{claims_[digit]} * granule - output_.phase;
  }

  __device__ const std::int64_t* bounds(unsigned digit) const { return step_.part_starts + first_part_ + digit; }

  template <bool Wraps>
  __device__ void flush_bucket(unsigned digit, bucket_state state, unsigned lane) const {
    const std::int64_t position = claimed_position(digit);
    keys_.template flush<Wraps>(digit, state, position, bounds(digit), shape_, lane);
    if constexpr (has_values) values_.template flush<Wraps>(digit, state, position, bounds(digit), shape_, lane);
  }

  __device__ void flush() const {
    const unsigned lane = threadIdx.x & ((1U << shape_.lanes_log2) - 1);
#pragma unroll 1
    for (int digit = threadIdx.x >> shape_.lanes_log2; digit < digits_; digit += threads >> shape_.lanes_log2) {
      const bucket_state state{states_[digit]};
      if (state.wraps()) {
        flush_bucket<true>(digit, state, lane);
      } else if (state.claimed() != 0) {
        flush_bucket<false>(digit, state, lane);
      }
    }
  }

  __device__ void place_spilled(const tile& current, const place (&places)[items]) const {
#pragma unroll
    for (int item = 0; item < items; ++item) {
      const place spilled{opaque(places[item].word)};
      if (spilled.ranks_below(shape_.capacity)) continue;
      const unsigned digit = spilled.digit();
      const unsigned rank = spilled.rank();
      const bucket_state state{states_[digit]};
      if (rank >= state.claimed()) {
        put(current, item, digit, rank - state.claimed());
        continue;
      }
      std::int64_t position = claimed_position(digit) + rank;
      if (state.wraps()) position = wrapped(position, bounds(digit));
      keys_.out[position] = current.keys[item];
      if constexpr (has_values) values_.out[position] = current.values[item];
    }
  }

  /// Fills the gap at each part's start from its top down, so as to miss a granule that wraps, then the part's end.
  __device__ void drain() const {
#pragma unroll 1
    for (int digit = threadIdx.x; digit < digits_; digit += threads) {
      const unsigned count = bucket_state{states_[digit]}.count();
      if (count == 0) continue;
      const unsigned earlier = atomicAdd(output_.odd_counts + first_part_ + digit, count);
      const std::int64_t start = bounds(digit)[0];
      const std::int64_t end = bounds(digit)[1];
      const std::int64_t gap = smaller(-(start + output_.phase) & (granule - 1), end - start);
#pragma unroll 1
      for (unsigned item = 0; item < count; ++item) {
        const std::int64_t number = earlier + item;
        const std::int64_t position = (number < gap ? start : end) + gap - 1 - number;
        keys_.out[position] = keys_.buckets[digit * shape_.capacity + item];
        if constexpr (has_values) values_.out[position] = values_.buckets[digit * shape_.capacity + item];
      }
    }
  }

  const columns<const void>& from_;
  const pass& step_;
  const claims& output_;
  const bucket_shape& shape_;
  unsigned* states_;  ///< A bucket_state for each digit.
  unsigned* claims_;  ///< The first granule that each digit claimed in this round.
  column<Key> keys_;
  column<Value> values_;
  int digits_ = 0;
  int first_part_ = 0;
};

template <class Key, class Value, class Policy>
__global__ void __launch_bounds__(Policy::threads, 1)
    scatter_by_buckets(const columns<const void> from, const columns<void> to, const pass step, const claims output,
                       const bucket_shape shape) {
  if (*output.crowded) return;
  bucket_block<Key, Value, Policy> block(from, to, step, output, shape);
  const bool together = step.segments == 1;
  step.for_each_piece(
      [&](int segment, std::int64_t begin, std::int64_t end) { block.scatter(segment, begin, end, together); },
      together);
}

/// Plans scatter_by_buckets for a device.
template <class Key, class Value, class Policy>
struct bucket_planner {
  using block = bucket_block<Key, Value, Policy>;
  static constexpr int granule = block::granule;
  static constexpr int pack_items = granule * pack_bytes / sector_bytes;  ///< Of the narrower column.
  static constexpr int state_bytes = 2 * sizeof(unsigned);

  /// With a spare state, which keeps the buckets aligned.
  static int shared_bytes(int digits, int capacity) {
    return digits * (capacity * block::item_bytes + state_bytes) + state_bytes;
  }

  static int most_digits(const call& run) {
    const int least_bytes = (granule + pack_items) * block::item_bytes + state_bytes;
    return smaller((dynamic_shared_limit(run) - state_bytes) / least_bytes, Policy::most_digits);
  }

  static bucket_shape shape(const call& run, int digits) {
    const int expected = divide_up(block::tile_items, digits);
    const int useful = granule + smaller(expected + expected / 2 + 16, block::tile_items);
    const int fitting = ((dynamic_shared_limit(run) - state_bytes) / digits - state_bytes) / block::item_bytes;
    // An odd number of packs starts the buckets on different banks.
    const int packs = (smaller(divide_up(useful, pack_items), fitting / pack_items) - 1) | 1;
    const int widest = block::has_values ? larger(sizeof(Key), sizeof(Value)) : sizeof(Key);
    const int lanes = clamped(power_of_two_below(larger(expected / pack_items, Policy::threads / digits)),
                              granule * widest / pack_bytes, Policy::threads);
    return {static_cast<unsigned>(packs * pack_items), bits_for(lanes)};
  }

  /// Granules are numbered in 32 bits, and one must start on a pack in both columns.
  static bool can_write(const columns<void>& to, std::int64_t size, int phase) {
    const auto values_start = reinterpret_cast<std::uintptr_t>(to.values) - phase * sizeof(Value);
    return size / granule < INT32_MAX && (!block::has_values || values_start % pack_bytes == 0);
  }
};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
