// Moves one column's items to their partitions, for one thread.
#pragma once

#include <bit>
#include <utility>

#include "patterns/cpu_vectors.hpp"

namespace lanewise::patterns::partition {

/// Which of one pass's partitions an item goes to.
using digit = std::uint16_t;

/// Each partition's items gather in a buffer, and leave as whole cache lines: stores straight to the output would read
/// each line first. Every full buffer costs a mispredicted branch, so they are long while all of them fit in L2.
enum class buffering { none, short_buffers, long_buffers };

inline constexpr int short_buffer_bytes = 2 * cache_line_bytes;
inline constexpr int long_buffer_items = 256;
inline constexpr int all_long_buffers_bytes = 256 << 10;

struct scatter {
  void* out;
  const std::int64_t* starts;  ///< Where this thread's share of each partition begins.
  std::int64_t* places;        ///< Where each partition's next item goes, or with buffers its next buffer.
  /// For each buffer, its number of items in the top bits, where it wraps by itself, and its partition in the rest.
  /// One rotation turns that into the slot for the next item.
  std::uint32_t* tickets;
  std::byte* buffers;
  int fanout;
  buffering kind;

  template <class T>
  unsigned capacity() const {
    return kind == buffering::long_buffers ? long_buffer_items : short_buffer_bytes / sizeof(T);
  }

  static constexpr std::uint32_t ticket_step(unsigned capacity) { return std::rotr(1U, std::countr_zero(capacity)); }

  /// A first buffer starts part full, as if from the cache line's start, so that all later ones are aligned.
  template <class T>
  void begin() const {
    for (int part = 0; part < fanout; ++part) {
      const T* start = static_cast<T*>(out) + starts[part];
      const int filled = kind == buffering::none ? 0 : items_past_boundary(start, cache_line_bytes);
      tickets[part] = filled * ticket_step(capacity<T>()) + part;
      places[part] = starts[part] - filled;
    }
  }

  template <class T>
  void add(const T* items, const digit* digits, int count) const {
    if (kind == buffering::long_buffers) return add_to_buffers<long_buffer_items>(items, digits, count);
    if (kind == buffering::short_buffers) return add_to_buffers<short_buffer_bytes / sizeof(T)>(items, digits, count);
    for_each_batched(
        digits, count, [next = places](std::size_t part) { return next[part]++; },
        [items, to = static_cast<T*>(out)](std::size_t index, std::int64_t place) {
          if (index % batch_items == 0) prefetch_past(items + index, 1);
          to[place] = items[index];
        });
  }

  template <class T>
  void end() const {
    if (kind == buffering::none) return;
    for (int part = 0; part < fanout; ++part) {
      const T* buffer = reinterpret_cast<const T*>(buffers) + part * capacity<T>();
      copy_out(part, buffer, tickets[part] / ticket_step(capacity<T>()));
    }
    finish_streaming();
  }

  template <std::size_t Capacity, class T>
  [[gnu::noinline]] void add_to_buffers(const T* items, const digit* digits, int count) const {
    auto* waiting = reinterpret_cast<T*>(buffers);
    const auto take_slot = [next = tickets](std::size_t part) {
      return std::rotl(std::exchange(next[part], next[part] + ticket_step(Capacity)), std::countr_zero(Capacity));
    };
    for_each_batched(digits, count, take_slot, [=, this](std::size_t index, std::size_t slot) {
      if (index % batch_items == 0) prefetch_past(items + index, 1);
      waiting[slot] = items[index];
      if (slot % Capacity == Capacity - 1) [[unlikely]] {
        flush<Capacity, T>(slot / Capacity);
      }
    });
  }

  template <std::size_t Capacity, class T>
  [[gnu::noinline]] void flush(std::size_t part) const {
    const T* buffer = reinterpret_cast<const T*>(buffers) + part * Capacity;
    if (places[part] < starts[part]) {
      copy_out(part, buffer, Capacity);
    } else {
      T* to = static_cast<T*>(out) + places[part];
      for (std::size_t item = 0; item < Capacity; item += cache_line_bytes / sizeof(T))
        stream_line(to + item, buffer + item);
    }
    places[part] += Capacity;
  }

  /// For a share's first and last buffer, whose cache lines may hold items of a neighbour's.
  template <class T>
  void copy_out(std::size_t part, const T* buffer, int filled) const {
    const std::int64_t foreign = detail::larger<std::int64_t>(starts[part] - places[part], 0);
    std::memcpy(static_cast<T*>(out) + (places[part] + foreign), buffer + foreign, (filled - foreign) * sizeof(T));
  }
};

}  // namespace lanewise::patterns::partition
