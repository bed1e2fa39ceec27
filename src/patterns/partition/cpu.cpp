// Partition on the CPU. Each thread counts its share of the keys, the counts give it a place of its own in every
// partition, and it moves its share there through small buffers. Past a few thousand partitions those buffers would
// leave the cache, so a first pass splits by the upper half of the partition's number and a second by the lower.
#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "patterns/cpu_threads.hpp"
#include "patterns/partition/cpu_scatter.hpp"
#include "patterns/partition/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition {
namespace {

constexpr int block_items = 512;
constexpr int widest_pass = 4096;

/// One pass over some of the items. The digit of partition p is `(p >> shift) - base`.
struct pass {
  columns<const void> from;
  columns<void> to;
  std::int64_t first;
  std::int64_t end;
  int shift;
  std::uint32_t base;
  int fanout;
  std::int64_t* offsets;  ///< Gets where each digit starts.
};

template <class Key>
void find_digits(const selector& select, const pass& step, const Key* keys, int count, digit* digits) {
  vectorized([=, shift = step.shift, base = step.base] {
    const selector rule = select;
    const auto fill = [&](auto partition_of) {
      for (int index = 0; index < count; ++index) digits[index] = (partition_of(keys[index]) >> shift) - base;
    };
    if (rule.is_mask()) return fill([&](Key key) { return rule.by_mask(key); });
    if (rule.hash) return fill([&](Key key) { return rule.by_hash(key); });
    fill([&](Key key) { return rule.by_remainder(key); });
  });
}

class splitter {
 public:
  splitter(call& run, const problem& job, int threads, int fanout)
      : job_(job),
        key_bytes_(size_of(job.keys.type)),
        column_count_(job.value_bytes > 0 ? 2 : 1),
        streaming_(worth_streaming(run, job.size * (key_bytes_ + job.value_bytes))),
        starts_(run, threads, fanout),
        cursors_(run, threads, 2 * fanout),
        tickets_(run, threads, 2 * fanout),
        buffer_bytes_(larger(fanout * least_buffer_lines * cache_line_bytes, all_buffers_bytes)),
        buffers_(run, threads, streaming_ ? column_count_ * buffer_bytes_ : 0) {}

  /// Cuts the items into `shares`, one for each thread, which use the scratch of workers from `first_worker` on.
  void split(const pass& step, int shares, int first_worker) const {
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

 private:
  /// Calls `function(first, count, digits)`. Finding the digits twice costs less than keeping them in memory.
  template <class Function>
  void for_each_block(const pass& step, Function function) const {
    for (std::int64_t first = step.first; first < step.end; first += block_items) {
      const int size = static_cast<int>(smaller<std::int64_t>(block_items, step.end - first));
      digit digits[block_items];
      with_width(key_bytes_, [&]<class Key>(Key) {
        find_digits(job_.select, step, static_cast<const Key*>(step.from.keys) + first, size, digits);
      });
      function(first, size, digits);
    }
  }

  void count(const pass& step, std::int64_t worker) const {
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
  int buffer_lines(const pass& step) const {
    const std::int64_t per_partition = (step.end - step.first) / step.fanout;
    if (!streaming_ || per_partition * key_bytes_ < 8 * cache_line_bytes) return 0;
    const int fitting = all_buffers_bytes / column_count_ / step.fanout / cache_line_bytes;
    return clamped((fitting - 1) | 1, least_buffer_lines, most_buffer_lines);
  }

  /// Keys and values move apart, each in input order, so they end in the same places.
  void move(const pass& step, std::int64_t worker) const {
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
        with_width(column == 0 ? key_bytes_ : job_.value_bytes, [&]<class T>(T) {
          function(mover, static_cast<const T*>(column == 0 ? step.from.keys : step.from.values));
        });
      }
    };
    each_column([]<class T>(const scatter& mover, const T*) { mover.begin<T>(); });

    // Between sweeps, even keys fill half of the room that a sweep leaves.
    const int sweep_items = step.fanout * (lines - 1) * cache_line_bytes / larger(key_bytes_, job_.value_bytes) / 2;
    // Keys alone whose digit is a plain bit field need no list of digits.
    const int drop = job_.select.start_bit + step.shift;
    const bool bit_field = lines > 0 && column_count_ == 1 && job_.select.is_mask() && drop < 8 * key_bytes_;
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

  const problem& job_;
  int key_bytes_;
  int column_count_;
  bool streaming_;
  per_worker<std::int64_t> starts_;
  per_worker<std::int64_t> cursors_;
  per_worker<std::uint64_t> tickets_;
  int buffer_bytes_;  ///< For each column.
  per_worker<std::byte> buffers_;
};

void solve(call& run, const problem& job) {
  const int partitions = static_cast<int>(job.select.partitions);
  const int low_bits = partitions <= widest_pass ? 0 : static_cast<int>(std::bit_width(job.select.partitions - 1)) / 2;
  const int groups = divide_up(partitions, 1 << low_bits);
  const int threads = threads_for(run, job.size);
  const route path(run, job, low_bits == 0 ? 1 : 2);
  const splitter work(run, job, threads, larger(groups, 1 << low_bits));
  std::int64_t* bounds = low_bits == 0 ? job.offsets : run.scratch<std::int64_t>(groups + 1);
  if (run.sizing()) return;

  work.split({path.from(0), path.to(0), 0, job.size, low_bits, 0, groups, bounds}, threads, 0);
  bounds[groups] = job.offsets[partitions] = job.size;
  if (low_bits == 0) return;

  // One thread splits each group, except that all share a group which skewed keys have made large.
  const auto shares_for = [&](std::int64_t group) {
    const std::int64_t size = bounds[group + 1] - bounds[group];
    return size > job.size / (4 * threads) ? threads_for(run, size) : 1;
  };
  const auto split_group = [&](std::int64_t group, int worker) {
    const auto base = static_cast<std::uint32_t>(group << low_bits);
    const int fanout = smaller<int>(1 << low_bits, partitions - base);
    work.split({path.from(1), path.to(1), bounds[group], bounds[group + 1], 0, base, fanout, job.offsets + base},
               shares_for(group), worker);
  };
  for_each_task(threads, groups, [&](std::int64_t group, int worker) {
    if (shares_for(group) == 1) split_group(group, worker);
  });
  for (int group = 0; group < groups; ++group) {
    if (shares_for(group) > 1) split_group(group, 0);
  }
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads count, then move keys through cache-line buffers with streaming stores.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::partition
