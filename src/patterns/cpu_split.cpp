#include "patterns/cpu_split.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/types.hpp"

namespace lanewise::patterns {

using namespace detail;

splitter::splitter(call& run, std::int64_t size, int key_bytes, int value_bytes, int threads, int fanout)
    : key_bytes_(key_bytes),
      value_bytes_(value_bytes),
      column_count_(value_bytes > 0 ? 2 : 1),
      streaming_(worth_streaming(run, size * (key_bytes_ + value_bytes))),
      starts_(run, threads, fanout),
      cursors_(run, threads, 2 * fanout),
      tickets_(run, threads, 2 * fanout),
      buffer_bytes_(larger(fanout * least_buffer_lines * cache_line_bytes, all_buffers_bytes)),
      buffers_(run, threads, streaming_ ? column_count_ * buffer_bytes_ : 0) {}

void splitter::split(const pass& step, int shares, int first_worker) const {
  const std::int64_t share_items = divide_up(step.end - step.first, shares);
  const auto share = [&](std::int64_t index) {
    pass part = step;
    part.first = smaller(step.first + index * share_items, step.end);
    part.end = smaller(part.first + share_items, step.end);
    return part;
  };
  for_each_task(shares, shares, [&](std::int64_t index, int) { count(share(index), first_worker + index); });
  std::int64_t place = step.first;
  for (int part = 0; part < step.fanout; ++part) {
    step.offsets[part] = place;
    for (int index = 0; index < shares; ++index) place += std::exchange(starts_[first_worker + index][part], place);
  }
  for_each_task(shares, shares, [&](std::int64_t index, int) { move(share(index), first_worker + index); });
}

/// Calls `function(first, count, digits)`. Finding the digits twice costs less than keeping them in memory.
template <class Function>
void splitter::for_each_block(const pass& step, Function function) const {
  for (std::int64_t first = step.first; first < step.end; first += block_items) {
    const int size = static_cast<int>(smaller<std::int64_t>(block_items, step.end - first));
    digit digits[block_items];
    step.find_digits(static_cast<const std::byte*>(step.from.keys) + first * key_bytes_, size, digits);
    function(first, size, digits);
  }
}

void splitter::count(const pass& step, std::int64_t worker) const {
  // Two tables, so that equal neighbours do not wait for each other.
  std::int64_t* even = cursors_[worker];
  std::int64_t* odd = even + step.fanout;
  std::fill_n(even, 2 * step.fanout, 0);
  for_each_block(step, [&](std::int64_t first, int size, const digit* digits) {
    const std::byte* keys = static_cast<const std::byte*>(step.from.keys) + first * key_bytes_;
    for_each_batched(digits, size, [=, width = key_bytes_](std::size_t index, std::size_t part) {
      if (index % batch_items == 0) prefetch_past(keys + index * width, 1);
      ++(index % 2 == 0 ? even : odd)[part];
    });
  });
  std::transform(even, odd, odd, starts_[worker], std::plus{});
}

/// Zero for no buffers: they pay only if they fill several times over.
int splitter::buffer_lines(const pass& step) const {
  const std::int64_t per_partition = (step.end - step.first) / step.fanout;
  if (!streaming_ || per_partition * key_bytes_ < 8 * cache_line_bytes) return 0;
  const int fitting = all_buffers_bytes / column_count_ / step.fanout / cache_line_bytes;
  return clamped((fitting - 1) | 1, least_buffer_lines, most_buffer_lines);
}

/// Keys and values move apart, each in input order, so they end in the same places.
void splitter::move(const pass& step, std::int64_t worker) const {
  const int lines = buffer_lines(step);
  const auto each_column = [&](auto function) {
    for (int column = 0; column < column_count_; ++column) {
      const scatter mover{.out = column == 0 ? step.to.keys : step.to.values,
                          .starts = starts_[worker],
                          .places = cursors_[worker] + column * step.fanout,
                          .tickets = tickets_[worker] + column * step.fanout,
                          .buffers = buffers_[worker] + (streaming_ ? column * buffer_bytes_ : 0),
                          .fanout = step.fanout,
                          .lines = lines};
      with_width(column == 0 ? key_bytes_ : value_bytes_, [&]<class T>(T) {
        function(mover, static_cast<const T*>(column == 0 ? step.from.keys : step.from.values));
      });
    }
  };
  each_column([]<class T>(const scatter& mover, const T*) { mover.begin<T>(); });

  // Between sweeps, even keys fill half of the room that a sweep leaves.
  const int sweep_items = step.fanout * (lines - 1) * cache_line_bytes / larger(key_bytes_, value_bytes_) / 2;
  // Keys alone whose digit is a plain bit field need no list of digits.
  const int drop = step.field_start;
  const bool bit_field = lines > 0 && column_count_ == 1 && drop >= 0 && drop < 8 * key_bytes_;
  const std::int64_t stretch_items = lines > 0 ? larger(sweep_items, block_items) : step.end;
  for (pass stretch = step; stretch.first < step.end; stretch.first = stretch.end) {
    stretch.end = smaller(stretch.first + stretch_items, step.end);
    if (bit_field) {
      each_column([&]<class T>(const scatter& mover, const T* keys) {
        mover.add_to_buffers(keys + stretch.first, static_cast<int>(stretch.end - stretch.first),
                             [drop, mask = step.fanout - 1U](std::ptrdiff_t, T key) {
                               return static_cast<unsigned>(key >> drop) & mask;
                             });
      });
    } else {
      for_each_block(stretch, [&](std::int64_t first, int size, const digit* digits) {
        each_column([&](const scatter& mover, const auto* items) { mover.add(items + first, digits, size); });
      });
    }
    if (lines > 0) each_column([]<class T>(const scatter& mover, const T*) { mover.sweep<T>(); });
  }
  each_column([]<class T>(const scatter& mover, const T*) { mover.end<T>(); });
}

}  // namespace lanewise::patterns
