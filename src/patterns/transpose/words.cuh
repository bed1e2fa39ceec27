// Kernels are compiled for each size of word, and not for each type of item.
#pragma once

#include <lanewise/detail/launch.cuh>

#include <cstdint>

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

/// Calls `function` with an unsigned word of 1, 2, 4, 8 or 16 bytes.
template <class Function>
void with_word(int bytes, Function function) {
  if (bytes == 1) return function(std::uint8_t{});
  if (bytes == 2) return function(std::uint16_t{});
  if (bytes == 4) return function(std::uint32_t{});
  if (bytes == 8) return function(std::uint64_t{});
  function(uint4{});
}

template <class Word>
__device__ const Word& word_at(const std::byte* address) {
  return *reinterpret_cast<const Word*>(address);
}

template <class Word>
__device__ Word& word_at(std::byte* address) {
  return *reinterpret_cast<Word*>(address);
}

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
