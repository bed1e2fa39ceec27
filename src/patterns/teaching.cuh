// What the teaching rungs of every pattern share: their options, and reasons to decline.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>
#include <initializer_list>

#include "runtime/variant.hpp"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

/// The 64-bit integer that atomicAdd takes; std::uint64_t may be another type of the same width.
using counter = unsigned long long;

inline constexpr int most_threads = 1024;

inline int block_size_or(const rung_options& rung, int usual) { return rung.block_size > 0 ? rung.block_size : usual; }
inline int tile_or(const rung_options& rung, int usual) { return rung.tile > 0 ? rung.tile : usual; }

/// The dynamic shared memory for that many items.
template <class T>
int bytes_of(int count) {
  return count * static_cast<int>(sizeof(T));
}

/// Scratch that starts as zeros, and may be left holding anything.
template <class T>
T* cleared_scratch(call& run, std::int64_t count) {
  T* items = run.scratch<T>(count);
  run.zero(items, count * sizeof(T));
  return items;
}

struct requirement {
  bool met;
  const char* reason;
};

/// The reason of the first requirement that is not met, or null.
inline const char* first_unmet(std::initializer_list<requirement> requirements) {
  for (const requirement& each : requirements) {
    if (!each.met) return each.reason;
  }
  return nullptr;
}

/// A block's items are then few enough to index and count in 32 bits.
inline requirement options_in_range(const rung_options& rung) {
  if (rung.block_size > most_threads) return {false, "it takes a block size of 1 to 1,024"};
  return {rung.tile <= 4096, "it takes a tile of 1 to 4,096"};
}

inline requirement block_size_is_power_of_two(const rung_options& rung) {
  return {(rung.block_size & (rung.block_size - 1)) == 0, "it takes a block size that is a power of two"};
}

/// Whether that much dynamic shared memory leaves room for a few `__shared__` variables.
inline bool fits_shared_memory(const device_limits& limits, std::int64_t count, int item_bytes) {
  return count <= (limits.shared_bytes_per_block - 1024) / item_bytes;
}

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
