// What inline PTX is translated to: a register, and the instructions that take more than an expression.
#pragma once

#include <lanewise_sim/intrinsics.hpp>

#include <type_traits>

namespace lanewise::sim::ptx {

using u8 = unsigned char;
using s8 = signed char;
using u16 = unsigned short;
using s16 = short;
using u32 = unsigned;
using s32 = int;
using u64 = unsigned long long;
using s64 = long long;
using f32 = float;
using f64 = double;

/// A register of any width. Signed values fill it with their sign.
struct word {
  u64 bits = 0;

  word() = default;
  word(float value) : bits(__builtin_bit_cast(u32, value)) {}
  word(double value) : bits(__builtin_bit_cast(u64, value)) {}
  template <class T>
  word(T value) : bits((u64)value) {}
};

template <class T>
T as(word from) {
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_bit_cast(float, static_cast<u32>(from.bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return __builtin_bit_cast(double, from.bits);
  } else {
    return (T)from.bits;
  }
}

template <class T>
void assign(T& output, word from) {
  output = as<std::remove_volatile_t<T>>(from);
}

template <class T, int count>
struct alignas(count * sizeof(T)) items {
  T item[count];
};

using sim::high_product;

template <class T>
inline constexpr u32 width = 8 * sizeof(T);

inline u32 lane() { return thread_rank() % 32; }

template <class T>
T choose(bool first, T one, T other) {
  return first ? one : other;
}

template <class T>
T shift_left(T value, u32 places) {
  return places < width<T> ? value << places : 0;
}

template <class T>
T shift_right(T value, u32 places) {
  return places < width<T> ? value >> places : value >> (width<T> - 1) >> 1;
}

inline u64 low_bits(u32 count) { return ~shift_left(~0ULL, count); }

/// Only the low byte of a position or a length counts.
template <class T>
T extract_field(T value, u8 position, u8 length) {
  const u64 field = shift_right(value, position) & low_bits(length);
  const bool negative = std::is_signed_v<T> && length > 0 && (shift_right(value, position + length - 1) & 1) != 0;
  return negative ? field | ~low_bits(length) : field;
}

template <class T>
T insert_field(T field, T into, u8 position, u8 length) {
  const u64 mask = shift_left(low_bits(length), position);
  return (into & ~mask) | (shift_left<u64>(field, position) & mask);
}

/// The highest bit that differs from the sign, or all ones.
template <class T>
u32 highest_bit(T value) {
  return 63 - __clzll(value < 0 ? ~value : value);
}

/// Bit `4a + 2b + c` of the table is the result for those three bits.
inline u32 logic(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row) {
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

/// As `__byte_perm`, but the top bit of a selector spreads the byte's sign.
inline u32 permute(u32 low, u32 high, u32 selectors) {
  u32 result = __byte_perm(low, high, selectors);
  for (int byte = 0; byte < 4; ++byte) {
    if (selectors >> 4 * byte & 8) result = insert_field(0 - (result >> (8 * byte + 7) & 1), result, 8 * byte, 8);
  }
  return result;
}

/// The lane that `shfl` reads, by the first letter of its mode. 32 if it is out of range.
inline u32 source_lane(char mode, u32 operand, u32 bounds) {
  const int self = lane();
  const int step = operand & 31;
  const int segment = bounds >> 8 & 31;
  const int bound = (self & segment) | (bounds & 31 & ~segment);
  if (mode == 'u') return self - step >= bound ? self - step : 32;
  const int source = mode == 'd' ? self + step : mode == 'b' ? self ^ step : (self & segment) | (step & ~segment);
  return source <= bound ? source : 32;
}

inline u32 shuffle_from(u32 mask, u32 value, u32 source) {
  return __shfl_sync(mask, value, source < 32 ? source : lane());
}

}  // namespace lanewise::sim::ptx
