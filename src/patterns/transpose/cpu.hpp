// The CPU's transposes take each tile through a buffer that stays in the L1 cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "patterns/transpose/problem.hpp"

namespace lanewise::patterns::transpose {

class cpu_tile {
 public:
  static constexpr int capacity = most_aliased_bytes;

  /// Takes in the transpose of the `rows` × `columns` items from this place on.
  cpu_tile(const matrices<const std::byte>& in, int item_bytes, const std::byte* corner, int rows, int columns);

  /// Writes it out. With `streaming` it bypasses the cache, and the caller must call `finish_streaming`.
  void store(const matrices<std::byte>& out, std::byte* corner, bool streaming) const;

 private:
  int item_bytes_;
  int rows_;  ///< Of the transpose.
  int columns_;
  alignas(64) std::byte items_[capacity];
};

extern const variant<problem> cpu;

}  // namespace lanewise::patterns::transpose
