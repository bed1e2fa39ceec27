// Sorts a stretch of items that fits in the cache, on one thread. Keys alone are sorted as their ranks, and made again
// from those. Otherwise each rank is joined to its index, and the sorted indices fetch the keys and the values.
#pragma once

#include "patterns/cpu_threads.hpp"
#include "patterns/sort/cpu_words.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::sort {

/// Some items that belong at the same indices of the output, and the arrays that hold them now.
struct stretch {
  columns<const void> from;
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
  const void* keys(const problem& job, std::int64_t skipped = 0) const {
    return static_cast<const std::byte*>(from.keys) + (first + skipped) * job.key_bytes;
  }

  /// Calls `function(items, out)` for the keys and for any values. The two may be the same memory.
  template <class Function>
  void for_each_column(const problem& job, Function function) const {
    for (int column = 0; column < (job.value_bytes > 0 ? 2 : 1); ++column) {
      with_width(column == 0 ? job.key_bytes : job.value_bytes, [&]<class T>(T) {
        function(static_cast<const T*>(column == 0 ? from.keys : from.values) + first,
                 static_cast<T*>(column == 0 ? job.out.keys : job.out.values) + first);
      });
    }
  }

  /// For items that are in order.
  [[gnu::noinline]] void copy_out(const problem& job) const {
    for_each_column(job, [&]<class T>(const T* items, T* out) {
      if (items != out) std::copy_n(items, size(), out);
    });
  }
};

template <class Rank>
class cached_sorter {
 public:
  static constexpr int index_bits = 16;
  static constexpr int most_items = 1 << index_bits;

  cached_sorter(call& run, const problem& job, int threads, std::int64_t longest)
      : job_(job),
        words_(run, threads, smaller<std::int64_t>(longest, most_items)),
        spares_(run, threads, smaller<std::int64_t>(longest, most_items)) {}

  void sort(const stretch& items, int worker) const {
    const auto count = static_cast<int>(items.size());
    auto* ranks = reinterpret_cast<Rank*>(spares_[worker]);
    find_ranks(job_, items.keys(job_), count, ranks);
    const auto seen = survey<Rank>::of(ranks, count);
    if (!seen.falls) return items.copy_out(job_);

    if (job_.value_bytes == 0 && ranks_suffice<Rank>(job_, items.keys(job_), count)) {
      sort_words(ranks, reinterpret_cast<Rank*>(words_[worker]), count, seen.lowest, 0, seen.bits());
      return find_keys(job_, ranks, count, static_cast<std::byte*>(job_.out.keys) + items.first * job_.key_bytes);
    }
    sort_indices(items, seen, words_[worker], spares_[worker]);
    fetch(items, words_[worker], spares_[worker]);
  }

 private:
  static constexpr std::uint64_t index_mask = most_items - 1;

  /// Leaves the items' indices, in order, in the low bits of `words`. The ranks come in `spare`.
  void sort_indices(const stretch& items, const survey<Rank>& seen, std::uint64_t* words, std::uint64_t* spare) const {
    const auto count = static_cast<int>(items.size());
    const int dropped = larger(seen.bits() + index_bits - 64, 0);
    vectorized([=, ranks = reinterpret_cast<const Rank*>(spare), lowest = seen.lowest] {
      for (std::int64_t index = 0; index < count; ++index) {
        words[index] = std::uint64_t{ranks[index] - lowest} >> dropped << index_bits | index;
      }
    });
    sort_words<std::uint64_t>(words, spare, count, 0, index_bits, seen.bits() - dropped + index_bits);
    if (dropped == 0) return;

    // These ranks were too wide to share a word with an index. The bits that were dropped settle the ties.
    const auto* keys = static_cast<const Rank*>(items.keys(job_));
    const auto tied = [](std::uint64_t a, std::uint64_t b) { return (a ^ b) <= index_mask; };
    std::uint64_t* const end = words + count;
    for (std::uint64_t* first = std::adjacent_find(words, end, tied); first != end;) {
      std::uint64_t* last = first;
      for (const std::uint64_t leader = *first; last != end && tied(leader, *last); ++last) {
        const std::uint64_t index = *last & index_mask;
        *last = ((job_.order(keys[index]) - seen.lowest) & ((1U << dropped) - 1)) << index_bits | index;
      }
      sort_words<std::uint64_t>(first, spare, static_cast<int>(last - first), 0, index_bits, dropped + index_bits);
      first = std::adjacent_find(last, end, tied);
    }
  }

  /// From a copy, since the output may be the input, and since a copy is the quickest way into the cache.
  [[gnu::noinline]] void fetch(const stretch& items, const std::uint64_t* words, void* spare) const {
    items.for_each_column(job_, [=, count = items.size()]<class T>(const T* column, T* out) {
      std::memcpy(spare, column, count * sizeof(T));
      const auto* copy = static_cast<const T*>(spare);
      for (std::int64_t place = 0; place < count; ++place) out[place] = copy[words[place] & index_mask];
    });
  }

  const problem& job_;
  per_worker<std::uint64_t> words_;
  per_worker<std::uint64_t> spares_;
};

}  // namespace lanewise::patterns::sort
