// Packs the marked items of a group of eight side by side, with no branch. All eight places are written each time, and
// the next group overwrites what was too much.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "patterns/cpu_vectors.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lanewise::patterns::select {

inline constexpr int group_items = 8;

/// For each byte, the places of its set bits, and then zeros.
inline constexpr auto set_places = [] {
  std::array<std::array<std::uint8_t, group_items>, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    int found = 0;
    for (std::uint8_t bit = 0; bit < group_items; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][found++] = bit;
    }
  }
  return table;
}();

struct plain_groups {
  template <class Bits>
  static void pack(const Bits* from, unsigned marks, Bits* to) {
    for (int item = 0; item < group_items; ++item) to[item] = from[set_places[marks][item]];
  }
};

#ifdef __x86_64__
/// A row of the table is the operand of a shuffle.
struct avx2_groups {
  template <class Bits>
  [[gnu::target("avx2")]] static void pack(const Bits* from, unsigned marks, Bits* to) {
    const auto places_of = [](unsigned bits) { return _mm_loadu_si64(set_places[bits].data()); };
    // Items that a shuffle moves as two halves: place p becomes 2p, 2p + 1.
    const auto halves_of = [&](unsigned bits) {
      const __m128i doubled = _mm_add_epi8(places_of(bits), places_of(bits));
      return _mm_unpacklo_epi8(doubled, _mm_or_si128(doubled, _mm_set1_epi8(1)));
    };
    if constexpr (sizeof(Bits) == 1) {
      _mm_storeu_si64(to, _mm_shuffle_epi8(_mm_loadu_si64(from), places_of(marks)));
    } else if constexpr (sizeof(Bits) == 2) {
      const __m128i items = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi8(items, halves_of(marks)));
    } else if constexpr (sizeof(Bits) == 4) {
      move_words(from, places_of(marks), to);
    } else {
      move_words(from, halves_of(marks & 0xf), to);
      move_words(from + 4, halves_of(marks >> 4), to + std::popcount(marks & 0xf));
    }
  }

 private:
  [[gnu::target("avx2")]] static void move_words(const void* from, __m128i places, void* to) {
    const __m256i words = _mm256_loadu_si256(static_cast<const __m256i*>(from));
    _mm256_storeu_si256(static_cast<__m256i*>(to), _mm256_permutevar8x32_epi32(words, _mm256_cvtepu8_epi32(places)));
  }
};
#endif

/// As `vectorized`, and calls `loop` with the best way to pack groups.
template <class Loop>
auto with_groups(Loop loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    return with_avx2([loop] { return loop(avx2_groups{}); });
  }
#endif
  return with_baseline([loop] { return loop(plain_groups{}); });
}

}  // namespace lanewise::patterns::select
