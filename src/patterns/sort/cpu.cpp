// Sort on the CPU. A stretch that is too long for the cache is split by the top bits in which its ranks differ, and
// each part is then a segment to sort in the same way. So uniform keys cross memory twice, and the other passes run in
// the cache. Threads share each long segment, and take the short ones whole.
#include <algorithm>
#include <numeric>

#include "patterns/cpu_split.hpp"
#include "patterns/sort/cpu_cached.hpp"

namespace lanewise::patterns::sort {
namespace {

constexpr int narrowest_split = 8;  ///< In bits.
constexpr int most_parts = 1 << widest_digit;
constexpr int block_items = splitter::block_items;
constexpr std::int64_t piece_items = 1 << 14;

/// The threads that work on a stretch, and whose scratch they use: all from worker 0 on, or one alone.
struct crew {
  int threads;
  int worker;
  int depth;  ///< How many splits the stretch has come from.
};

/// The segment that holds this item, or for the end of the last one `parts.count`.
std::int64_t segment_holding(const segmentation& parts, std::int64_t index) {
  if (parts.offsets == nullptr) return index / parts.length;
  return std::upper_bound(parts.offsets, parts.offsets + parts.count + 1, index) - parts.offsets - 1;
}

/// Numbers the keys of an argsort, whose positions are then values like any others.
void write_positions(const problem& job, int threads) {
  const bool by_line = job.segments.offsets == nullptr;
  for_each_piece(threads, job.size, piece_items, [&](std::int64_t first, std::int64_t count, int) {
    const std::int64_t end = first + count;
    for (std::int64_t position = job.position(first); first < end; position = 0) {
      const std::int64_t stop = by_line ? smaller(first + job.segments.length - position, end) : end;
      const auto number = [&]<class Index>(Index* out) {
        std::iota(out + first, out + stop, static_cast<Index>(position));
      };
      job.value_bytes == 4 ? number(static_cast<std::uint32_t*>(job.out.values))
                           : number(static_cast<std::uint64_t*>(job.out.values));
      first = stop;
    }
  });
}

void copy_out(const problem& job, const stretch& items, int threads) {
  // The C library streams a copy past the cache only if it is long.
  const std::int64_t share = divide_up(items.size(), threads);
  for_each_piece(threads, items.size(), share, [&](std::int64_t done, std::int64_t count, int) {
    stretch{items.from, items.first + done, items.first + done + count}.copy_out(job);
  });
}

void reverse_out(const problem& job, const stretch& items, int threads) {
  const std::int64_t last = items.size() - 1;
  for_each_piece(threads, last / 2 + 1, piece_items, [&](std::int64_t first, std::int64_t count, int) {
    items.for_each_column(job, [=]<class T>(const T* column, T* out) {
      for (std::int64_t index = first; index < first + count; ++index) {
        const T front = column[index];
        out[index] = column[last - index];
        out[last - index] = front;
      }
    });
  });
}

template <class Rank>
class sorter {
 public:
  /// No segment is longer than `longest`.
  sorter(call& run, const problem& job, int threads, std::int64_t longest)
      : job_(job),
        splitting_threads_(longest > cached_items ? threads : 0),
        cached_(run, job, threads, longest),
        splitter_(run, job.size, job.key_bytes, job.value_bytes, splitting_threads_, most_parts),
        surveys_(run, splitting_threads_, 1),
        offsets_(run, splitting_threads_, most_splits * (most_parts + 1)) {
    if (splitting_threads_ == 0) return;
    spare_ = {run.scratch<std::byte>(job.size * job.key_bytes), run.scratch<std::byte>(job.size * job.value_bytes)};
  }

  void sort_segments(const columns<const void>& from, const segmentation& parts, const crew& team) const {
    const auto segment = [&](std::int64_t number) {
      return stretch{from, parts.start(number), parts.start(number + 1)};
    };
    const stretch all{from, parts.start(0), parts.start(parts.count)};
    const std::int64_t most_alone =
        team.threads == 1 ? all.size() : larger<std::int64_t>(all.size() / (4 * team.threads), cached_items);

    // A task has the segments that end in its piece of the items.
    for_each_piece(team.threads, all.size(), piece_items, [&](std::int64_t done, std::int64_t count, int worker) {
      const std::int64_t end = segment_holding(parts, all.first + done + count);
      for (std::int64_t number = segment_holding(parts, all.first + done); number < end; ++number) {
        const stretch items = segment(number);
        if (items.size() > 0 && items.size() <= most_alone) sort(items, {1, team.worker + worker, team.depth});
      }
    });

    // No step is long enough to miss a segment that is left.
    for (std::int64_t index = all.first; index < all.end;) {
      const stretch items = segment(segment_holding(parts, index));
      if (items.size() > most_alone) {
        sort(items, {static_cast<int>(smaller<std::int64_t>(team.threads, items.size() / piece_items)), 0, team.depth});
      }
      index = larger(items.end, index + most_alone);
    }
  }

 private:
  static constexpr int cached_items = cached_sorter<Rank>::most_items;
  static constexpr int most_splits = 8 * sizeof(Rank) / narrowest_split;

  void sort(const stretch& items, const crew& team) const {
    if (items.size() <= cached_items) return cached_.sort(items, team.worker);
    const survey<Rank> seen = look_over(items, team);
    if (!seen.falls) return copy_out(job_, items, team.threads);
    const bool ties_show = job_.value_bytes > 0 || !job_.order.tells_all_apart;
    if (!seen.rises && !(seen.repeats && ties_show)) return reverse_out(job_, items, team.threads);
    split_and_sort(items, seen, team);
  }

  survey<Rank> look_over(const stretch& items, const crew& team) const {
    for (int worker = 0; worker < team.threads; ++worker) *surveys_[team.worker + worker] = {};
    for_each_piece(team.threads, items.size() - 1, piece_items,
                   [&](std::int64_t first, std::int64_t steps, int worker) {
                     for (std::int64_t done = 0; done < steps; done += block_items) {
                       const int count = static_cast<int>(smaller<std::int64_t>(block_items, steps - done)) + 1;
                       const auto* keys = static_cast<const std::byte*>(items.keys(job_, first + done));
                       Rank ranks[block_items + 1];
                       prefetch_past(keys, block_items * job_.key_bytes);
                       find_ranks(job_, keys, count, ranks);
                       surveys_[team.worker + worker]->add(survey<Rank>::of(ranks, count));
                     }
                   });
    survey<Rank> seen;
    for (int worker = 0; worker < team.threads; ++worker) seen.add(*surveys_[team.worker + worker]);
    return seen;
  }

  void split_and_sort(const stretch& items, const survey<Rank>& seen, const crew& team) const {
    // Even parts are well under what the cache takes, unless one split can finish the sort.
    const auto needed =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(items.size() - 1) / (cached_items / 4)));
    const int shift = seen.bits() <= widest_digit ? 0 : seen.bits() - clamped(needed, narrowest_split, widest_digit);
    const int fanout = static_cast<int>((seen.highest - seen.lowest) >> shift) + 1;
    const auto find_digits = [&](const void* keys, int count, digit* digits) {
      Rank block[block_items];
      find_ranks(job_, keys, count, block);
      vectorized([=, ranks = +block, lowest = seen.lowest] {
        for (int index = 0; index < count; ++index)
          digits[index] = static_cast<digit>((ranks[index] - lowest) >> shift);
      });
    };

    // The output is the better place where it is free: each part is then written back over lines that are cached.
    const columns<void> to{items.from.keys == job_.out.keys ? spare_.keys : job_.out.keys,
                           items.from.values == job_.out.values ? spare_.values : job_.out.values};
    std::int64_t* offsets = offsets_[team.worker] + team.depth * (most_parts + 1);
    splitter_.split({items.from, to, items.first, items.end, fanout, splitter::digit_finder(&find_digits), offsets},
                    team.threads, team.worker);
    offsets[fanout] = items.end;
    if (shift == 0) return copy_out(job_, {{to.keys, to.values}, items.first, items.end}, team.threads);
    sort_segments({to.keys, to.values}, {offsets, fanout, 0}, {team.threads, team.worker, team.depth + 1});
  }

  const problem& job_;
  int splitting_threads_;  ///< Zero if every segment fits in the cache.
  cached_sorter<Rank> cached_;
  splitter splitter_;
  per_worker<survey<Rank>> surveys_;
  per_worker<std::int64_t> offsets_;  ///< A table for each depth.
  columns<void> spare_{};
};

template <class Rank>
void solve_with(call& run, const problem& job) {
  const int threads = threads_for(run, job.size);
  const sorter<Rank> work(run, job, threads, job.segments.offsets == nullptr ? job.segments.length : job.size);
  if (run.sizing()) return;
  if (job.is_argsort()) write_positions(job, threads);
  work.sort_segments({job.in.keys, job.is_argsort() ? job.out.values : job.in.values}, job.segments, {threads, 0, 0});
}

void solve(call& run, const problem& job) {
  job.key_bytes == 8 ? solve_with<std::uint64_t>(run, job) : solve_with<std::uint32_t>(run, job);
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads split the keys by their top bits, then sort each part in the cache.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::sort
