// Sorts unsigned words that fit in the cache, on one thread.
//
// Two counting passes order them by their top bits: enough bits that few words share them all. One more look finds
// the groups that do and are out of order, and sorts each in the same way. So 64 bits cost little more than 22.
#pragma once

#include <algorithm>
#include <utility>

#include "patterns/sort/cpu_ranks.hpp"

namespace lanewise::patterns::sort {

inline constexpr int widest_digit = 11;  ///< In bits. Tables with a count for each digit then stay in L1.
inline constexpr int few_words = 20;

template <class Word>
void insertion_sort(Word* words, int count) {
  for (int index = 1; index < count; ++index) {
    const Word word = words[index];
    int place = index;
    for (; place > 0 && word < words[place - 1]; --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

/// Sorts stably by the `2 * width` bits of `word - lowest` from bit `shift` on, or by `width` unless `both`.
template <class Word>
[[gnu::noinline]] void sort_by_digits(Word* words, Word* spare, int count, Word lowest, int shift, int width,
                                      bool both) {
  vectorized([=] {
    const std::size_t mask = (std::size_t{1} << width) - 1;
    std::uint32_t places[2][1 << widest_digit];
    for (std::uint32_t* table : places) std::fill_n(table, mask + 1, 0);
    for_each_batched(words, count, [=, &places](std::size_t, Word word) {
      const std::size_t digits = static_cast<Word>(word - lowest) >> shift;
      ++places[0][digits & mask];
      if (both) ++places[1][digits >> width];
    });
    std::uint32_t totals[2] = {};
    for (std::size_t value = 0; value <= mask; ++value) {
      for (int pass = 0; pass < 2; ++pass) totals[pass] += std::exchange(places[pass][value], totals[pass]);
    }

    const auto move = [=](const Word* from, Word* to, std::uint32_t* next, int drop) {
      for_each_batched(
          from, count, [=](Word word) { return next[static_cast<Word>(word - lowest) >> drop & mask]++; },
          [=](std::size_t index, std::size_t place) { to[place] = from[index]; });
    };
    move(words, spare, places[0], shift);
    if (both) return move(spare, words, places[1], shift + width);
    std::copy_n(spare, count, words);
  });
}

/// Every `word - lowest` fits in `bits` bits. Words that differ only below `start_bit` are in order already.
template <class Word>
void sort_words(Word* words, Word* spare, int count, Word lowest, int start_bit, int bits) {
  if (count <= few_words) return insertion_sort(words, count);

  // With 6 bits more than it takes to count the words, about one in a hundred is left out of order. All the bits
  // are taken if their tables are no longer than the words.
  const int count_bits = static_cast<int>(std::bit_width(static_cast<unsigned>(count)));
  const int affordable = smaller(count_bits, widest_digit);
  const int wanted = bits - start_bit;
  const int enough = smaller(round_up(count_bits + 6, 2), 2 * widest_digit);
  const int taken = wanted <= larger(2 * affordable, enough) ? wanted : enough;
  const bool both = taken > affordable;
  const int shift = bits - taken;
  sort_by_digits(words, spare, count, lowest, shift, both ? divide_up(taken, 2) : taken, both);
  if (shift == start_bit) return;

  Word* const end = words + count;
  for (Word* fall = std::is_sorted_until(words, end); fall != end;) {
    const auto in_group = [=, top = (*fall - lowest) >> shift](Word word) { return (word - lowest) >> shift == top; };
    Word* first = fall - 1;
    while (first != words && in_group(first[-1])) --first;
    Word* last = fall + 1;
    while (last != end && in_group(*last)) ++last;
    const auto size = static_cast<int>(last - first);
    if (size <= few_words) {
      insertion_sort(first, size);
    } else {
      const auto group = survey<Word>::of(first, size);
      const Word base = group.lowest >> start_bit << start_bit;
      sort_words(first, spare, size, base, start_bit, static_cast<int>(std::bit_width(group.highest - base)));
    }
    fall = std::is_sorted_until(last, end);
  }
}

}  // namespace lanewise::patterns::sort
