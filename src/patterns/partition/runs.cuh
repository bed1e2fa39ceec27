// Moves each key to its part by sorting a tile in shared memory, and writing one run for each digit.
//
// Runs start anywhere, so with thousands of even parts most stores are partial sectors, and buckets.cuh is faster. But
// this takes any spread of keys alike, has nothing to set up or drain, and can do a small array in a single launch.
#pragma once

#include <lanewise/detail/block_scan.cuh>

#include "patterns/partition/tile.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

enum class run_role : std::uint8_t {
  alone,  ///< One tile is the whole array, and nothing has been counted or placed before.
  always,
  if_crowded,  ///< scatter_by_buckets is launched too, and the counts decide which of the two does the work.
};

struct run_shape {
  int tile_items;   ///< A multiple of the block's threads, less than they could hold if shared memory is short.
  int value_bytes;  ///< Known only at run time, so that a key type needs one kernel and not five.
  run_role role;

  static constexpr int digit_bytes = sizeof(std::int64_t) + sizeof(unsigned);
};

template <class Key, class Policy, int BytesPerThread>
class run_block {
 public:
  static constexpr int threads = Policy::threads;
  static constexpr int items = BytesPerThread / larger<int>(sizeof(Key), 4);
  static constexpr int digits_per_thread = Policy::most_digits / threads;
  static_assert(threads * items <= 0x10000, "a place has 16 bits for a slot");

  __device__ run_block(const columns<const void>& from, const columns<void>& to, const pass& step, const claims& output,
                       const run_shape& shape)
      : from_(from), to_(to), step_(step), output_(output), shape_(shape) {
    shifts_ = reinterpret_cast<std::int64_t*>(dynamic_shared<char>() +
                                              shape.tile_items * larger<int>(sizeof(Key), shape.value_bytes));
    counters_ = reinterpret_cast<unsigned*>(shifts_ + step.digits);
  }

  __device__ void scatter(int segment, std::int64_t begin, std::int64_t end) const {
    const int digits = step_.digits_in(segment);
    for (; begin < end; begin += shape_.tile_items) {
      const int count = my_share<threads>(end - begin, shape_.tile_items);
      Key keys[items];
      load_striped<threads>(keys, static_cast<const Key*>(from_.keys) + begin, count);
      const std::int64_t next = begin + shape_.tile_items;
      prefetch_tile<threads>(from_.keys, sizeof(Key), next, smaller(next + shape_.tile_items, end));
      prefetch_tile<threads>(from_.values, shape_.value_bytes, begin, smaller(next, end));
      for (int digit = threadIdx.x; digit < digits; digit += threads) counters_[digit] = 0;
      __syncthreads();  // The counters are clear, and the last tile has been read.

      place places[items];
      rank(keys, count, places);
      __syncthreads();  // Every count is final.
      claim_runs(segment * step_.digits, digits);
      __syncthreads();  // The counters hold where each run starts in the sorted tile.

      if (shape_.role == run_role::alone) write_part_starts(digits);

      Key* sorted = dynamic_shared<Key>();
      for_each_held<items>(count, [&](int item) {
        places[item] = place::of(0, counters_[places[item].digit()] + places[item].rank());
        sorted[places[item].rank()] = keys[item];
      });
      __syncthreads();  // The tile is sorted.

      unsigned sorted_digits[items];
      load_striped<threads>(keys, sorted, count);
      step_.digits_of(keys, sorted_digits);
      for_each_held<items>(count,
                           [&](int item) { *destination<Key>(to_.keys, sorted_digits[item], item) = keys[item]; });
      if (shape_.value_bytes == 0) continue;

#pragma unroll
      for (int item = 0; item < items; ++item) places[item] = place::of(sorted_digits[item], places[item].rank());
      __syncthreads();  // The keys have been read.
      if (shape_.value_bytes == 1) move_values<std::uint8_t>(begin, count, places);
      if (shape_.value_bytes == 2) move_values<std::uint16_t>(begin, count, places);
      if (shape_.value_bytes == 4) move_values<std::uint32_t>(begin, count, places);
      if (shape_.value_bytes == 8) move_values<std::uint64_t>(begin, count, places);
    }
  }

 private:
  __device__ void rank(const Key (&keys)[items], int count, place (&places)[items]) const {
    unsigned digits[items];
    step_.digits_of(keys, digits);
    // Atomics on one address take turns. In constant or sorted keys a whole warp has one digit, and needs just one.
    const unsigned first_digit = shuffle_from(digits[0], 0);
    unsigned differences = 0;
#pragma unroll
    for (const unsigned digit : digits) differences |= digit ^ first_digit;
    if (__any_sync(all_lanes, differences != 0 || count != items)) return rank_digits(digits, count, counters_, places);

    const unsigned before =
        shuffle_from(lane_index() == 0 ? atomicAdd(counters_ + first_digit, items * warp_size) : 0, 0);
#pragma unroll
    for (int item = 0; item < items; ++item)
      places[item] = place::of(first_digit, before + item * warp_size + lane_index());
  }

  /// Turns the counters into the starts of the runs, and finds each run its room in the output.
  __device__ void claim_runs(int first_part, int digits) const {
    const bool alone = shape_.role == run_role::alone;
    const int each = divide_up(digits, threads);
    const int first = threadIdx.x * each;
    const int mine = smaller(each, digits - first);
    unsigned lengths[digits_per_thread] = {};
    std::int64_t claimed[digits_per_thread] = {};
    unsigned total = 0;
#pragma unroll
    for (int index = 0; index < digits_per_thread; ++index) {
      if (index < mine) lengths[index] = counters_[first + index];
      total += lengths[index];
      if (lengths[index] == 0 || alone) continue;
      claimed[index] = atomicAdd(output_.run_cursors + first_part + first + index, lengths[index]);
    }
    unsigned start = block_sum<threads>(total).before;
#pragma unroll
    for (int index = 0; index < digits_per_thread; ++index) {
      if (index >= mine) break;
      counters_[first + index] = start;
      if (lengths[index] != 0) shifts_[first + index] = alone ? 0 : claimed[index] - start;

      start += lengths[index];
    }
  }

  __device__ void write_part_starts(int digits) const {
    for (int digit = threadIdx.x; digit <= digits; digit += threads) {
      step_.part_starts[digit] = digit < digits ? counters_[digit] : step_.size;
    }
  }

  template <class T>
  __device__ T* destination(void* out, unsigned digit, int item) const {
    return static_cast<T*>(out) + threadIdx.x + shifts_[digit] + item * threads;
  }

  /// A place's rank is now the slot that the item sorts to, and its digit that of the item which sorts to here.
  template <class Value>
  __device__ void move_values(std::int64_t begin, int count, const place (&places)[items]) const {
    const Value* values = static_cast<const Value*>(from_.values) + begin + threadIdx.x;
    Value* sorted = dynamic_shared<Value>();
#pragma unroll
    for (int item = 0; item < items; ++item) {
      if (item < count) sorted[places[item].rank()] = values[item * threads];
    }
    __syncthreads();  // The values are sorted.
#pragma unroll
    for (int item = 0; item < items; ++item) {
      if (item < count)
        *destination<Value>(to_.values, places[item].digit(), item) = sorted[threadIdx.x + item * threads];
    }
  }

  const columns<const void>& from_;
  const columns<void>& to_;
  const pass& step_;
  const claims& output_;
  const run_shape& shape_;
  std::int64_t* shifts_;  ///< For each digit: from a slot of the sorted tile to a position in the output.
  unsigned* counters_;
};

template <class Key, class Policy, int BytesPerThread>
__global__ void __launch_bounds__(Policy::threads, 1)
    scatter_by_runs(const columns<const void> from, const columns<void> to, const pass step, const claims output,
                    const run_shape shape) {
  if (shape.role == run_role::if_crowded && !*output.crowded) return;
  const run_block<Key, Policy, BytesPerThread> block(from, to, step, output, shape);
  step.for_each_piece([&](int segment, std::int64_t begin, std::int64_t end) { block.scatter(segment, begin, end); });
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
