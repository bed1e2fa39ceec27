// How a block sorts a tile by one 8-bit digit, stably. The passes through memory and the sort on chip share it.
//
// Each warp holds a stretch of the tile as rows of 32 keys, and has a counter of its own for each digit. It counts
// first. A scan turns the counters into the slot where the warp's first key with each digit goes, and then each key
// takes its slot from the counter. Counting twice costs no more than keeping a rank and looking up an offset, and it
// needs no registers.
#pragma once

#include <lanewise/detail/block_scan.cuh>
#include <lanewise/detail/ptx.cuh>

#include "patterns/sort/problem.hpp"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

inline constexpr int digit_bits = 8;
inline constexpr int digit_count = 1 << digit_bits;
inline constexpr int most_places = 8;  ///< Digits in a rank.

/// Calls `visit(rank_of)`. Loops go inside it, so that a key pays only for the rule that is in use.
template <class Key, class Visit>
__device__ __forceinline__ void with_rule(const key_order& order, Visit visit) {
  if (order.kind == key_order::rule::integer) return visit([&](Key key) { return order.of_integer(key); });
  if constexpr (sizeof(Key) >= 4) {
    if (order.kind == key_order::rule::real) return visit([&](Key key) { return order.of_real(key); });
  }
  visit([&](Key key) -> rank_type<Key> { return order.select(key); });
}

/// The digits of four rows, in one register.
struct four_digits {
  static constexpr int count = 4;

  unsigned bytes;

  /// Takes the low byte of each `word_of(0)` to `word_of(3)`.
  template <class Function>
  __device__ static four_digits of(Function word_of) {
    const auto word = [&](int row) { return static_cast<unsigned>(word_of(row)); };
    return {__byte_perm(__byte_perm(word(0), word(1), 0x0040), __byte_perm(word(2), word(3), 0x0040), 0x5410)};
  }

  __device__ unsigned operator[](int row) const { return __byte_perm(bytes, 0, 0x4440 + row); }

  /// Rows from `held` on get the last digit. They are the tile's last items too, so they sort past its end.
  __device__ four_digits padded(int held) const { return {held >= count ? bytes : bytes | ~0U << 8 * larger(held, 0)}; }
};

/// Which items of a tile a thread holds: `first`, `first + 32` and so on.
struct stretch {
  int rows;  ///< The same in every warp, and a multiple of four.
  int first;
  int held;

  template <int Threads>
  __device__ static stretch of(int tile_items) {
    const int rows = round_up(divide_up(tile_items, Threads), four_digits::count);
    const int first = warp_index() * rows * warp_size + lane_index();
    return {rows, first, smaller(divide_up(larger(tile_items - first, 0), warp_size), rows)};
  }

  /// Calls `visit(group, row)` for the first row of each group of four.
  template <int MostRows, class Visit>
  __device__ __forceinline__ void for_each_group(Visit visit) const {
#pragma unroll
    for (int row = 0; row < MostRows; row += four_digits::count) {
      if (row < rows) visit(row / four_digits::count, row);
    }
  }
};

template <int Threads>
class digit_counters {
 public:
  static constexpr int warps = Threads / warp_size;
  static constexpr int bytes = warps * digit_count * sizeof(unsigned);
  static_assert(Threads >= digit_count, "each digit has a thread");

  __device__ explicit digit_counters(unsigned* memory) : all_(memory), mine_(memory + warp_index() * digit_count) {}

  __device__ void clear() const {
#pragma unroll
    for (int part = 0; part < digit_count / 4; part += warp_size) {
      reinterpret_cast<uint4*>(mine_)[part + lane_index()] = {0, 0, 0, 0};
    }
    __syncwarp();  // The warp's counters are clear.
  }

  __device__ void count(four_digits digits) const {
#pragma unroll
    for (int row = 0; row < four_digits::count; ++row) atomicAdd(mine_ + digits[row], 1U);
  }

  /// The keys with this thread's digit. A barrier must come between counting and this.
  __device__ unsigned total() const {
    unsigned sum = 0;
    if (threadIdx.x >= digit_count) return sum;
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) sum += all_[warp * digit_count + threadIdx.x];
    return sum;
  }

  /// Turns counts into slots, and returns where this thread's digit starts. All threads call it with their `total`.
  __device__ unsigned scan(unsigned length) const {
    const unsigned start = block_sum<Threads>(length).before;
    if (threadIdx.x < digit_count) {
      unsigned slot = start;
#pragma unroll
      for (int warp = 0; warp < warps; ++warp) {
        unsigned& counter = all_[warp * digit_count + threadIdx.x];
        const unsigned counted = counter;
        counter = slot;
        slot += counted;
      }
    }
    __syncthreads();  // The counters hold slots.
    return start;
  }

  /// The slots of four rows' keys. Lanes with one digit take theirs in the order of the lanes. The match
  /// instruction takes a turn for each different digit, so it beats ballots only where they are `Crowded`.
  template <bool Crowded = false>
  __device__ __forceinline__ void take_in_order(four_digits digits, unsigned (&slots)[four_digits::count]) const {
    const unsigned lanes_before = (1U << lane_index()) - 1;
#pragma unroll
    for (int row = 0; row < four_digits::count; ++row) {
      unsigned& counter = mine_[digits[row]];
      const unsigned first = counter;
      const unsigned peers = Crowded ? __match_any_sync(all_lanes, digits[row]) : lanes_with_same_byte(digits[row]);
      slots[row] = first + __popc(peers & lanes_before);
      __syncwarp();  // Every lane has read its counter.
      if (peers >> lane_index() == 1) counter = slots[row] + 1;
      __syncwarp();  // The last lane with each digit has moved it on.
    }
  }

  /// The same in any order, at a third of the instructions.
  __device__ __forceinline__ void take(four_digits digits, unsigned (&slots)[four_digits::count]) const {
#pragma unroll
    for (int row = 0; row < four_digits::count; ++row) slots[row] = atomicAdd(mine_ + digits[row], 1U);
  }

 private:
  unsigned* all_;
  unsigned* mine_;
};

/// Calls `visit(T{})` with the unsigned integer of that many bytes. Values have a width only at run time, so that a key
/// type needs one kernel and not five.
template <class Visit>
__device__ __forceinline__ void with_value_type(int bytes, Visit visit) {
  if (bytes == 4) visit(std::uint32_t{});
  if (bytes == 8) visit(std::uint64_t{});
  if (bytes == 2) visit(std::uint16_t{});
  if (bytes == 1) visit(std::uint8_t{});
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
