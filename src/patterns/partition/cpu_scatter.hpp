// Moves one column's items to their partitions, for one thread.
#pragma once

#include "patterns/cpu_vectors.hpp"

namespace lanewise::patterns::partition {

/// Which of one pass's partitions an item goes to.
using digit = std::uint16_t;

/// Each partition's items gather in this many bytes, and leave as whole cache lines. Stores straight to the output
/// would read each line first, and would evict one another. Two lines halve the mispredicted branches of one.
inline constexpr int buffer_bytes = 2 * cache_line_bytes;

struct scatter {
  void* out;
  const std::int64_t* starts;  ///< Where this thread's share of each partition begins.
  std::int64_t* cursors;
  std::byte* buffers;  ///< Null to store straight to the output.
  int fanout;

  /// With buffers, cursors count from the boundary before the output, so that a full buffer is an aligned one.
  template <class T>
  int skew() const {
    return buffers == nullptr ? 0 : items_past_boundary(static_cast<T*>(out), buffer_bytes);
  }

  template <class T>
  void begin() const {
    for (int part = 0; part < fanout; ++part) cursors[part] = starts[part] + skew<T>();
  }

  template <class T>
  [[gnu::noinline]] void add(const T* items, const digit* digits, int count) const {
    constexpr std::uint64_t capacity = buffer_bytes / sizeof(T);
    const scatter self = *this;  // In registers, where no store can change it.
    if (buffers == nullptr) {
      for (int index = 0; index < count; ++index)
        static_cast<T*>(self.out)[self.cursors[digits[index]]++] = items[index];
      return;
    }
    const int offset = skew<T>();
    auto* waiting = reinterpret_cast<T*>(buffers);
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      const std::size_t part = digits[index];
      const std::uint64_t cursor = self.cursors[part]++;
      waiting[part * capacity + cursor % capacity] = items[index];
      if ((cursor + 1) % capacity == 0) [[unlikely]] {
        self.flush<T>(part, static_cast<std::int64_t>(cursor + 1 - capacity) - offset, capacity);
      }
    }
  }

  template <class T>
  void end() const {
    constexpr int capacity = buffer_bytes / sizeof(T);
    for (int part = 0; buffers != nullptr && part < fanout; ++part) {
      const int filled = static_cast<int>(cursors[part] % capacity);
      flush<T>(part, cursors[part] - filled - skew<T>(), filled);
    }
    finish_streaming();
  }

  /// Writes the first `filled` items of a buffer whose place in the output is `place`, less any that lie before this
  /// thread's share.
  template <class T>
  [[gnu::always_inline]] void flush(std::size_t part, std::int64_t place, int filled) const {
    const std::byte* buffer = buffers + part * buffer_bytes;
    const std::int64_t foreign = detail::larger<std::int64_t>(starts[part] - place, 0);
    auto* to = reinterpret_cast<std::byte*>(static_cast<T*>(out) + (place + foreign));
    if (foreign == 0 && filled * sizeof(T) == buffer_bytes) [[likely]] {
      for (int line = 0; line < buffer_bytes; line += cache_line_bytes) stream_line(to + line, buffer + line);
    } else {
      std::memcpy(to, buffer + foreign * sizeof(T), (filled - foreign) * sizeof(T));
    }
  }
};

}  // namespace lanewise::patterns::partition
