// Moves one column's items to their partitions, for one thread.
//
// Each partition's items gather in a buffer, and leave as whole cache lines: stores straight to the output would read
// each line first. Emptying a buffer at the moment it fills costs a mispredicted branch with all the work behind it
// thrown away. So all the buffers are swept at intervals, and only those of crowded partitions ever fill.
#pragma once

#include "patterns/cpu_vectors.hpp"

namespace lanewise::patterns {

/// Which of one pass's partitions an item goes to.
using digit = std::uint16_t;

// A buffer has an odd number of cache lines, or the fronts of all buffers would compete for a few cache sets.
inline constexpr int least_buffer_lines = 3;
inline constexpr int most_buffer_lines = 17;
inline constexpr int all_buffers_bytes = 160 << 10;  ///< Well inside L2, unless there are thousands.

struct scatter {
  // A ticket has the slot for a buffer's next item in its low half. Above them a count runs into the top bit when the
  // buffer has no room for another batch.
  static constexpr std::uint64_t one_more = (std::uint64_t{1} << 32) + 1;
  static constexpr std::uint64_t full = std::uint64_t{1} << 63;
  static constexpr int batch = 4;  ///< See for_each_batched. With 8, x86 runs out of registers here.

  void* out;
  const std::int64_t* starts;  ///< Where this thread's share of each partition begins.
  std::int64_t* places;        ///< Where each partition's next item goes, or with buffers the front of its buffer.
  std::uint64_t* tickets;
  std::byte* buffers;
  int fanout;
  int lines;  ///< In each buffer; zero for none.

  template <class T>
  static constexpr int line_items = cache_line_bytes / sizeof(T);

  template <class T>
  int capacity() const {
    return lines * line_items<T>;
  }

  template <class T>
  void set_filled(int part, int filled) const {
    tickets[part] = full - (std::uint64_t(capacity<T>() - batch) << 32) + part * capacity<T>() + filled * one_more;
  }

  template <class T>
  int filled(int part) const {
    return static_cast<int>(tickets[part]) - part * capacity<T>();
  }

  /// A buffer starts part full, as if from the start of a cache line, so that its lines are aligned in the output.
  template <class T>
  void begin() const {
    for (int part = 0; part < fanout; ++part) {
      const int foreign = lines == 0 ? 0 : items_past_boundary(static_cast<T*>(out) + starts[part], cache_line_bytes);
      set_filled<T>(part, foreign);
      places[part] = starts[part] - foreign;
    }
  }

  template <class T>
  void add(const T* items, const digit* digits, int count) const {
    if (lines > 0) return add_to_buffers(items, count, [digits](std::ptrdiff_t index, T) { return digits[index]; });
    for_each_batched(
        digits, count, [next = places](std::size_t part) { return next[part]++; },
        [items, to = static_cast<T*>(out)](std::size_t index, std::int64_t place) {
          if (index % batch_items == 0) prefetch_past(items + index, 1);
          to[place] = items[index];
        });
  }

  template <class T>
  [[gnu::noinline]] void sweep() const {
    const scatter self = *this;  // A copy that the stores cannot be feared to change.
    for (int part = 0; part < self.fanout; ++part) self.write_lines<T>(part);
  }

  template <class T>
  void end() const {
    if (lines == 0) return;
    for (int part = 0; part < fanout; ++part) copy_out<T>(part, filled<T>(part));
    finish_streaming();
  }

  /// `digit_of(index, item)` gives each item's partition.
  template <class T, class DigitOf>
  void add_to_buffers(const T* items, int count, DigitOf digit_of) const {
    vectorized([=, this, waiting = reinterpret_cast<T*>(buffers), next = tickets] {
      const auto take = [=, this]<int Count>(std::ptrdiff_t first) {
        std::uint64_t held[Count];
        T moved[Count];
        std::uint64_t flags = 0;
#pragma GCC unroll batch
        for (int item = 0; item < Count; ++item) {
          moved[item] = items[first + item];
          held[item] = digit_of(first + item, moved[item]);
        }
#pragma GCC unroll batch
        for (std::uint64_t& one : held) {
          one = next[one] += one_more;
          flags |= one;
        }
#pragma GCC unroll batch
        for (int item = 0; item < Count; ++item)
          waiting[std::size_t{static_cast<std::uint32_t>(held[item])} - 1] = moved[item];
        if ((flags & full) != 0) [[unlikely]]
          relieve(items, first, first + Count, digit_of);
      };
      std::ptrdiff_t first = 0;
      for (; first + batch <= count; first += batch) {
        prefetch_past(items + first, 1);
        take.template operator()<batch>(first);
      }
      for (; first < count; ++first) take.template operator()<1>(first);
    });
  }

  template <class T, class DigitOf>
  [[gnu::noinline]] void relieve(const T* items, std::ptrdiff_t first, std::ptrdiff_t end, DigitOf digit_of) const {
    for (std::ptrdiff_t index = first; index < end; ++index) {
      const int part = digit_of(index, items[index]);
      if ((tickets[part] & full) != 0) write_lines<T>(part);
    }
  }

  /// Writes out a buffer's whole lines, and moves the rest to its front.
  template <class T>
  void write_lines(int part) const {
    T* buffer = reinterpret_cast<T*>(buffers) + part * capacity<T>();
    const unsigned count = filled<T>(part);
    const unsigned whole = count - count % line_items<T>;
    if (whole == 0) return;
    if (places[part] < starts[part]) [[unlikely]] {
      copy_out<T>(part, whole);
    } else {
      T* to = static_cast<T*>(out) + places[part];
      for (unsigned item = 0; item < whole; item += line_items<T>) stream_line(to + item, buffer + item);
    }
    if (whole < count) std::memcpy(buffer, buffer + whole, cache_line_bytes);
    places[part] += whole;
    set_filled<T>(part, count - whole);
  }

  /// For the first and last lines of a share, which may hold items of a neighbour's.
  template <class T>
  void copy_out(int part, int count) const {
    const std::int64_t foreign = detail::larger<std::int64_t>(starts[part] - places[part], 0);
    std::memcpy(static_cast<T*>(out) + (places[part] + foreign),
                reinterpret_cast<T*>(buffers) + part * capacity<T>() + foreign, (count - foreign) * sizeof(T));
  }
};

}  // namespace lanewise::patterns
