// Values do not take part in a merge. Each key carries the slot that it was loaded to, and at the end of a tile its
// value goes straight from the input to the output.
#pragma once

#include <lanewise/detail/ptx.cuh>
#include <lanewise/detail/staging.cuh>

#include <cstdint>
#include <type_traits>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// In place of a value type: keys alone, and values of 1, 2, 4 or 8 bytes that share one kernel.
struct no_value {};
struct any_value {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, no_value>;

/// The values of a pass. They are laid out as its keys are.
struct value_arrays {
  const void* in = nullptr;
  const void* second_run = nullptr;
  void* out = nullptr;
  int bytes = 0;

  /// Item `index` of the run that starts at `start`.
  __device__ const void* address(int run, std::int64_t start, std::int64_t index) const {
    return run == 1 && second_run != nullptr ? static_cast<const char*>(second_run) + index * bytes
                                             : static_cast<const char*>(in) + (start + index) * bytes;
  }
};

/// The values of a tile's keys, in `Count` ranges.
template <class Value, int Count>
class tile_values {
 public:
  /// They set out for L2 now, and arrive while the keys are merged.
  __device__ void add(int range, const void* values, int first_slot, int count, int bytes) {
    constexpr int line_bytes = 128;
    values_[range] = values;
    first_slots_[range] = first_slot;
#pragma unroll 1
    for (int byte = threadIdx.x * line_bytes; byte < count * bytes; byte += blockDim.x * line_bytes) {
      prefetch_to_l2(static_cast<const char*>(values) + byte);
    }
  }

  /// Writes the values of `count` sources, from item `first` of the output on.
  __device__ void gather(const std::uint16_t* sources, int count, const value_arrays& arrays,
                         std::int64_t first) const {
    if constexpr (!std::is_same_v<Value, any_value>) {
      gather(sources, count, static_cast<Value*>(arrays.out) + first);
    } else if (arrays.bytes == 4) {
      gather(sources, count, static_cast<std::uint32_t*>(arrays.out) + first);
    } else if (arrays.bytes == 8) {
      gather(sources, count, static_cast<std::uint64_t*>(arrays.out) + first);
    } else if (arrays.bytes == 2) {
      gather(sources, count, static_cast<std::uint16_t*>(arrays.out) + first);
    } else {
      gather(sources, count, static_cast<std::uint8_t*>(arrays.out) + first);
    }
  }

 private:
  template <class T>
  __device__ void gather(const std::uint16_t* sources, int count, T* out) const {
    constexpr int in_flight = sizeof(T) <= 16 ? 6 : 1;
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += in_flight * blockDim.x) {
      T loaded[in_flight];
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        const int slot = sources[smaller<int>(first + row * blockDim.x, count - 1)];
        const T* slot_zero = static_cast<const T*>(values_[0]) - first_slots_[0];
#pragma unroll
        for (int range = 1; range < Count; ++range) {
          if (slot >= first_slots_[range]) slot_zero = static_cast<const T*>(values_[range]) - first_slots_[range];
        }
        loaded[row] = slot_zero[slot];
      }
#pragma unroll
      for (int row = 0; row < in_flight; ++row) {
        const int index = first + row * blockDim.x;
        if (index < count) out[index] = loaded[row];
      }
    }
  }

  const void* values_[Count];
  int first_slots_[Count];
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
