// Packs: neighbouring items that one instruction loads or stores, up to 16 bytes of them.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/detail/launch.cuh>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise::detail::inline LANEWISE_BACKEND {

inline constexpr int pack_bytes = 16;

/// How many items of this size fill a pack; 1 if they do not divide it.
constexpr int items_per_pack(std::size_t item_bytes) {
  return pack_bytes % item_bytes == 0 ? pack_bytes / item_bytes : 1;
}

template <class T, int Count>
struct unpacked {
  T items[Count];
};

/// Held as whole words, so that sixteen bytes wait in four registers and not in sixteen.
template <class T, int Count = items_per_pack(sizeof(T))>
struct pack {
  static constexpr int count = Count;
  static constexpr std::size_t bytes = Count * sizeof(T);
  using word = std::conditional_t<
      bytes == 16, uint4,
      std::conditional_t<
          bytes == 8, uint2,
          std::conditional_t<bytes == 4, unsigned, std::conditional_t<bytes == 2, std::uint16_t, unpacked<T, Count>>>>>;

  word bits;

  __device__ static bool aligned(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % alignof(word) == 0;
  }

  __device__ static pack load(const T* address) { return {*reinterpret_cast<const word*>(address)}; }

  /// From any address. Items from `available` on are `padding`, and are not read.
  __device__ static pack load_each(const T* address, int available, const T& padding) {
    unpacked<T, Count> loaded;
#pragma unroll
    for (int item = 0; item < Count; ++item) loaded.items[item] = item < available ? address[item] : padding;
    return of(loaded);
  }

  __device__ static pack of(const unpacked<T, Count>& items) { return {bit_copy<word>(items)}; }

  __device__ void store(T* address) const { *reinterpret_cast<word*>(address) = bits; }

  __device__ unpacked<T, Count> unpack() const { return bit_copy<unpacked<T, Count>>(bits); }
};

/// A warp loads `Rows` rows of 32 packs from `span`, which has `available` items; lane l gets pack l of each row.
template <class Pack, int Rows, class T>
__device__ void load_rows(Pack (&rows)[Rows], const T* span, std::int64_t available, const T& padding) {
  constexpr int row_items = 32 * Pack::count;
  const int first = static_cast<int>(threadIdx.x % 32) * Pack::count;
  if (available >= Rows * row_items && Pack::aligned(span)) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) rows[row] = Pack::load(span + first + row * row_items);
  } else {
    const int mine = static_cast<int>(clamped<std::int64_t>(available, 0, Rows * row_items)) - first;
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      rows[row] = Pack::load_each(span + first + row * row_items, mine - row * row_items, padding);
    }
  }
}

/// Shares out `size` items among a team of blocks, in no useful order, at the speed of memory. Calls `visit(items)`
/// with arrays of one pack's items, and of a single item at the unaligned ends.
template <int Threads, int PacksInFlight, class T, class Visit>
__device__ void for_each_pack(const T* items, std::int64_t size, int member, int team_size, Visit visit) {
  using whole = pack<T>;
  const auto to_boundary = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(items) % pack_bytes / sizeof(T));
  const std::int64_t head = smaller(to_boundary, size);
  const std::int64_t packs = (size - head) / whole::count;
  const std::int64_t stride = std::int64_t{team_size} * Threads;

  std::int64_t index = std::int64_t{member} * Threads + threadIdx.x;
  const auto load = [&](int row) { return whole::load(items + head + (index + row * stride) * whole::count); };
  for (; index + (PacksInFlight - 1) * stride < packs; index += PacksInFlight * stride) {
    whole loaded[PacksInFlight];
#pragma unroll
    for (int row = 0; row < PacksInFlight; ++row) loaded[row] = load(row);
#pragma unroll
    for (const whole& one : loaded) visit(one.unpack().items);
  }

  // The last few are all asked for at once too, but visited in a loop, which keeps the code short.
  whole rest[PacksInFlight - 1] = {};
#pragma unroll
  for (int row = 0; row < PacksInFlight - 1; ++row) {
    if (index + row * stride < packs) rest[row] = load(row);
  }
#pragma unroll 1
  for (; index < packs; index += stride) {
    visit(rest[0].unpack().items);
#pragma unroll
    for (int row = 1; row < PacksInFlight - 1; ++row) rest[row - 1] = rest[row];
  }
  const std::int64_t end_index = threadIdx.x < head ? threadIdx.x : threadIdx.x + packs * whole::count;
  if (member == 0 && end_index < size) visit(unpacked<T, 1>{{items[end_index]}}.items);
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
