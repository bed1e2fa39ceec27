// The second half of a pass: move each key to its part.
//
// Memory is fast only when written in whole sectors, and a tile holds just a few keys for each of thousands of parts.
// So a block keeps a bucket for each digit in shared memory. Round after round it drops a tile of keys into the
// buckets, writes out each bucket's whole granules, and keeps the odd keys for the next round. Granules are claimed
// from one cursor for each part, so all blocks together write each part from front to back and L2 sees whole lines.
//
// A bucket need not hold all its keys. Those that do not fit stay in registers until their granules are claimed, and go
// straight out: when one digit is that common, neighbouring lanes write neighbouring items anyway.
//
// A part starts and ends off a granule boundary. The keys left at the very end fill those two gaps. If they are too
// few, the part's last granule runs past its end, and wraps around into the gap at its start.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>

#include "patterns/partition/tile.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// Stands for the value of a key that has none.
struct no_value {};

struct bucket_shape {
  int capacity;  ///< Items; whole packs in both columns, and more than a granule.
  int lanes;     ///< That write one bucket out. A power of two.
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

// A call, and not inline: it runs at most once for each part.
__device__ __noinline__ inline std::int64_t wrapped(std::int64_t position, const std::int64_t* bounds) {
  return position < bounds[1] ? position : position - (bounds[1] - bounds[0]);
}

/// The keys or the values: their buckets, and where they go.
template <class T>
struct column {
  T* buckets;
  T* out;

  /// `lanes` threads write a bucket's claimed items from `position` on, and move the odd ones to its front.
  __device__ void flush(int digit, bucket_state state, std::int64_t position, const std::int64_t* bounds,
                        const bucket_shape& shape, int granule, int lane) const {
    using whole = pack<T>;
    T* bucket = buckets + digit * shape.capacity;
    const int claimed = static_cast<int>(state.claimed());
    const int present = smaller(claimed, shape.capacity);
    const int first = lane * whole::count;
    const int stride = shape.lanes * whole::count;
    if (!state.wraps() && whole::aligned(out + position)) {
#pragma unroll 1
      for (int item = first; item < present; item += stride) {
        store_global(reinterpret_cast<uint4*>(out + position + item), whole::load(bucket + item).bits);
      }
    } else {
#pragma unroll 1
      for (int start = first; start < present; start += stride) {
#pragma unroll 1
        for (int item = start; item < start + whole::count; ++item) {
          out[state.wraps() ? wrapped(position + item, bounds) : position + item] = bucket[item];
        }
      }
    }
    // No barrier: each lane overwrites only packs that it has read itself.
    const int odd = smaller(static_cast<int>(state.count()), shape.capacity - claimed);
#pragma unroll 1
    for (int item = first; item < odd; item += stride) whole::load(bucket + claimed + item).store(bucket + item);
  }
};

template <class Key, class Value, class Policy>
class bucket_block {
 public:
  static constexpr bool has_values = !std::is_same_v<Value, no_value>;
  static constexpr int threads = Policy::threads;
  static constexpr int registers_per_item = divide_up(sizeof(Key), 4) + (has_values ? divide_up(sizeof(Value), 4) : 0);
  static constexpr int items = larger(Policy::registers_per_tile / registers_per_item, 1);
  static constexpr int tile_items = threads * items;
  static constexpr int claims_per_thread = Policy::most_digits / threads;
  static_assert(tile_items < 0x7f00, "a bucket_state must hold a whole tile and the odd keys");

  __device__ bucket_block(const columns<const void>& from, const columns<void>& to, const pass& step,
                          const claims& output, const bucket_shape& shape)
      : from_(from), step_(step), output_(output), shape_(shape) {
    keys_ = {dynamic_shared<Key>(), static_cast<Key*>(to.keys)};
    values_ = {reinterpret_cast<Value*>(keys_.buckets + step.digits * shape.capacity), static_cast<Value*>(to.values)};
    states_ = reinterpret_cast<unsigned*>(values_.buckets + (has_values ? step.digits * shape.capacity : 0));
    claims_ = states_ + step.digits;
  }

  __device__ void scatter(int segment, std::int64_t begin, std::int64_t end) {
    digits_ = step_.digits_in(segment);
    first_part_ = segment * step_.digits;
    for (int digit = threadIdx.x; digit < digits_; digit += threads) states_[digit] = 0;
    tile current = load(begin, end);
    __syncthreads();  // The buckets are empty.

    for (; begin < end; begin += tile_items) {
      if (Policy::prefetch) prefetch(begin + Policy::prefetch * tile_items, end);
      tile next;
      if (Policy::mode == 0) next = load(begin + tile_items, end);
      unsigned places[items];
      rank_keys(step_, current.keys, current.count, states_, places);
      __syncthreads();  // Every bucket's count is final.

      unsigned long long cursors[claims_per_thread];
      start_claims(cursors);
      const bool spills = drop_in_buckets(current, places);  // While the claims are on their way.
      finish_claims(cursors);
      if (Policy::mode == 1) next = load(begin + tile_items, end);
      if (__syncthreads_or(spills) == 0) {  // The buckets and claims are written.
        if (Policy::mode == 2) next = load(begin + tile_items, end);
        flush();
      } else {
        flush();
        __syncthreads();  // The buckets have been read.
        if (spills) place_spilled(current, places);
        if (Policy::mode == 2) next = load(begin + tile_items, end);
      }
      __syncthreads();  // The claims have been read.
      current = next;
    }
    drain();
  }

 private:
  struct tile {
    Key keys[items];
    Value values[items];
    int count;  ///< How many of them this thread has.
  };

  __device__ tile load(std::int64_t begin, std::int64_t end) const {
    tile loaded;
    loaded.count = my_share<threads>(end - begin, tile_items);
    load_striped<threads>(loaded.keys, static_cast<const Key*>(from_.keys) + begin, loaded.count);
    if constexpr (has_values)
      load_striped<threads>(loaded.values, static_cast<const Value*>(from_.values) + begin, loaded.count);
    return loaded;
  }

  __device__ void prefetch(std::int64_t begin, std::int64_t end) const {
    prefetch_tile<threads>(from_.keys, sizeof(Key), begin, smaller(begin + tile_items, end));
    if constexpr (has_values)
      prefetch_tile<threads>(from_.values, sizeof(Value), begin, smaller(begin + tile_items, end));
  }

  __device__ unsigned whole_granules(unsigned count) const { return count >> (__ffs(output_.granule) - 1); }

  __device__ void start_claims(unsigned long long (&cursors)[claims_per_thread]) const {
#pragma unroll
    for (int claim = 0; claim < claims_per_thread; ++claim) {
      const int digit = claim * threads + threadIdx.x;
      const unsigned long long wanted = digit < digits_ ? whole_granules(bucket_state{states_[digit]}.count()) : 0;
      cursors[claim] =
          wanted == 0 ? 0 : atomicAdd(output_.granule_cursors + first_part_ + digit, wanted - (wanted << 32));
    }
  }

  __device__ void finish_claims(const unsigned long long (&cursors)[claims_per_thread]) const {
#pragma unroll
    for (int claim = 0; claim < claims_per_thread; ++claim) {
      const int digit = claim * threads + threadIdx.x;
      if (digit >= digits_) break;
      const unsigned count = bucket_state{states_[digit]}.count();
      const unsigned odd = count & (output_.granule - 1);
      states_[digit] = bucket_state::of(odd, count - odd, whole_granules(count) > cursors[claim] >> 32).word;
      claims_[digit] = static_cast<unsigned>(cursors[claim]);
    }
  }

  __device__ void put(const tile& current, int item, unsigned digit, unsigned rank) const {
    keys_.buckets[digit * shape_.capacity + rank] = current.keys[item];
    if constexpr (has_values) values_.buckets[digit * shape_.capacity + rank] = current.values[item];
  }

  __device__ bool fits(unsigned place) const { return static_cast<int>(place & 0xffff) < shape_.capacity; }

  /// Returns whether any of this thread's keys did not fit.
  __device__ bool drop_in_buckets(const tile& current, const unsigned (&places)[items]) const {
    bool spills = false;
#pragma unroll
    for (int item = 0; item < items; ++item) {
      if (item < current.count && fits(places[item])) put(current, item, places[item] >> 16, places[item] & 0xffff);
      spills |= !fits(places[item]);
    }
    return spills;
  }

  __device__ std::int64_t claimed_position(int digit) const {
    return std::int64_t{claims_[digit]} * output_.granule - output_.phase;
  }

  __device__ const std::int64_t* bounds(int digit) const { return step_.part_starts + first_part_ + digit; }

  __device__ void flush() const {
    const int lane = threadIdx.x & (shape_.lanes - 1);
    const int log2 = __ffs(shape_.lanes) - 1;
#pragma unroll 1
    for (int digit = threadIdx.x >> log2; digit < digits_; digit += threads >> log2) {
      const bucket_state state{states_[digit]};
      if (state.claimed() == 0) continue;
      const std::int64_t position = claimed_position(digit);
      keys_.flush(digit, state, position, bounds(digit), shape_, output_.granule, lane);
      if constexpr (has_values) values_.flush(digit, state, position, bounds(digit), shape_, output_.granule, lane);
    }
  }

  __device__ void place_spilled(const tile& current, const unsigned (&places)[items]) const {
#pragma unroll
    for (int item = 0; item < items; ++item) {
      if (fits(places[item])) continue;
      const unsigned digit = places[item] >> 16;
      const unsigned rank = places[item] & 0xffff;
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
    for (int digit = threadIdx.x; digit < digits_; digit += threads) {
      const unsigned count = bucket_state{states_[digit]}.count();
      if (count == 0) continue;
      const unsigned earlier = atomicAdd(output_.odd_counts + first_part_ + digit, count);
      const std::int64_t start = bounds(digit)[0];
      const std::int64_t end = bounds(digit)[1];
      const std::int64_t gap = smaller(-(start + output_.phase) & (output_.granule - 1), end - start);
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
  column<Key> keys_;
  column<Value> values_;
  unsigned* states_;  ///< A bucket_state for each digit.
  unsigned* claims_;  ///< The first granule that each digit claimed in this round.
  int digits_ = 0;
  int first_part_ = 0;
};

template <class Key, class Value, class Policy>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    scatter_by_buckets(const columns<const void> from, const columns<void> to, const pass step, const claims output,
                       const bucket_shape shape) {
  if (*output.crowded) return;
  bucket_block<Key, Value, Policy> block(from, to, step, output, shape);
  step.for_each_piece([&](int segment, std::int64_t begin, std::int64_t end) { block.scatter(segment, begin, end); });
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
