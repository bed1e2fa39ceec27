// Histogram on the CPU. Vector code turns a block of values into bin numbers, and a scalar loop then counts them in a
// table of the thread's own. Where such tables would be too large, threads share the output, each behind a small cache.
#include <algorithm>
#include <numeric>

#include "patterns/cpu_lines.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "patterns/histogram/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::histogram {
namespace {

constexpr int block_items = 256;
constexpr std::int64_t task_items = 1 << 15;
constexpr std::int64_t all_tables_bytes = 64 << 20;

/// Moves each of `bins` up to the last of the `width` from there whose edge its value reaches, or makes it -1 for a
/// value outside. All the block's binary searches advance together, so they run in vectors and their loads overlap.
template <class Real, class EdgeAt>
void search_edges(EdgeAt edge_at, int last_bin, Real low, Real high, int width, const Real* values, int count,
                  int* bins) {
  for (; width > 1; width -= width / 2) {
#pragma omp simd
    for (int index = 0; index < count; ++index) {
      const int further = smaller(bins[index] + width / 2, last_bin);
      bins[index] += (further - bins[index]) & -static_cast<int>(edge_at(further) <= values[index]);
    }
  }
  for (int index = 0; index < count; ++index) bins[index] |= -!((values[index] >= low) & (values[index] <= high));
}

template <class Real>
[[gnu::noinline]] void find_bins(const even_bins<Real>& edges, const Real* values, int count, int* bins) {
  vectorized([=] {
    const even_bins<Real> even = edges;
    if (even.slack == 0) {
      for (int index = 0; index < count; ++index) bins[index] = even.bin_of_coarse(values[index]);
      return;
    }
    const bool estimates = even.slack < even.bins;
    for (int index = 0; index < count; ++index) {
      const Real estimate = (estimates & even.covers(values[index])) ? (values[index] - even.low) * even.scale : 0;
      bins[index] = larger(smaller(static_cast<int>(estimate), even.bins - 1) - even.slack, 0);
    }
    const int width = smaller(2 * even.slack + 1, even.bins);
    search_edges([even](int index) { return even.edge(index); }, even.bins - 1, even.low, even.high, width, values,
                 count, bins);
  });
}

template <class Edge>
[[gnu::noinline]] void find_bins(const given_bins<Edge>& given, const Edge* values, int count, int* bins) {
  vectorized([=, edges = given.edges, width = given.bins] {
    std::fill_n(bins, count, 0);
    search_edges([edges](int index) { return edges[index]; }, width - 1, edges[0], edges[width], width, values, count,
                 bins);
  });
}

/// A block of an array, dense and as `To`: where it is, or else in `spare`.
template <class To, class From>
[[gnu::noinline]] const To* read_block(const source& array, std::int64_t first, int count, To* spare) {
  const auto* items = static_cast<const From*>(array.data);
  if (array.map.dense()) prefetch_past(items + first, count);
  if constexpr (std::is_same_v<To, From>) {
    return dense_block(items, array.map, first, count, spare);
  } else {
    From gathered[block_items];
    vectorized([=, from = dense_block(items, array.map, first, count, gathered)] { std::copy_n(from, count, spare); });
    return spare;
  }
}

/// From values to bins, with -1 for a value that has none. All that depends on the type of the values is here.
class locator {
 public:
  locator(call& run, const problem& job)
      : job_(job),
        edges_(job.even ? nullptr : job.edges.dense(run)),
        narrow_(job.even ? even_bins<float>::make(job.even_edges, job.bins) : even_bins<float>{}),
        wide_(job.even ? even_bins<double>::make(job.even_edges, job.bins) : even_bins<double>{}) {}

  void operator()(const source& values, std::int64_t first, int count, int* bins) const {
    with_type(values.type, [&]<class T>(T) {
      const auto find = [&]<template <class> class Bins, class Edge>(const Bins<Edge>& edges) {
        Edge spare[block_items];
        find_bins(edges, read_block<Edge, T>(values, first, count, spare), count, bins);
      };
      if (!job_.even && job_.edges.type == dtype::f64) return find(given<double>());
      if (!job_.even) return find(given<T>());
      if constexpr (std::is_same_v<real_for<T>, float>) {
        find(narrow_);
      } else {
        find(wide_);
      }
    });
  }

 private:
  template <class Edge>
  given_bins<Edge> given() const {
    return {static_cast<const Edge*>(edges_), job_.bins};
  }

  const problem& job_;
  const void* edges_;
  even_bins<float> narrow_;
  even_bins<double> wide_;
};

/// Calls `tally(worker, slots, count, weight_at)` for each block, whose slots `find(first, count, slots)` gives.
template <class Count, class Find, class Tally>
void for_each_block(const problem& job, int threads, const Find& find, const Tally& tally) {
  for_each_piece(threads, job.size, task_items, [&](std::int64_t start, std::int64_t size, int worker) {
    for (std::int64_t first = start; first < start + size; first += block_items) {
      const int count = static_cast<int>(smaller<std::int64_t>(block_items, start + size - first));
      int slots[block_items];
      find(first, count, slots);
      if constexpr (std::is_integral_v<Count>) {
        tally(worker, slots, count, [](int) { return Count{1}; });
      } else {
        double spare[block_items];
        const double* weights = job.weights.type == dtype::f32
                                    ? read_block<double, float>(job.weights, first, count, spare)
                                    : read_block<double, double>(job.weights, first, count, spare);
        tally(worker, slots, count, [weights](int index) { return weights[index]; });
      }
    }
  });
}

/// Counts into `totals`, through tables of each thread's own. A table starts with a slot for -1, which saves a branch.
template <class Count, class Find>
void count_in_tables(call& run, const problem& job, int threads, int slots, const Find& find, Count* totals) {
  // An increment waits for the last one to the same address, so neighbours use different copies while those fit in L1.
  constexpr int turns = 4;
  const int copies = slots <= 1024 ? turns : 1;
  const std::int64_t pitch = slots + 1;
  const per_worker<Count> tables(run, threads, copies * pitch);
  if (run.sizing()) return;

  const int helpers = threads_for(run, threads * pitch);
  for_each_task(helpers, threads, [&](std::int64_t table, int) { std::fill_n(tables[table], copies * pitch, 0); });
  for_each_block<Count>(job, threads, find, [&](int worker, const int* found, int count, auto weight_at) {
    Count* copy[turns];
    for (int turn = 0; turn < turns; ++turn) copy[turn] = tables[worker] + turn % copies * pitch + 1;
    for_each_batched(found, count,
                     [&](std::size_t index, std::ptrdiff_t slot) { copy[index % turns][slot] += weight_at(index); });
  });
  for_each_piece(helpers, slots, 2048, [&](std::int64_t first, std::int64_t count, int) {
    std::fill_n(totals + first, count, 0);
    for (int table = 0; table < threads * copies; ++table) {
      const Count* part = tables[table / copies] + table % copies * pitch + 1;
      for (std::int64_t slot = first; slot < first + count; ++slot) totals[slot] += part[slot];
    }
  });
}

template <class Count>
void clear_counts(const call& run, const problem& job) {
  for_each_piece(threads_for(run, job.bins), job.bins, task_items, [&](std::int64_t first, std::int64_t count, int) {
    std::fill_n(static_cast<Count*>(job.counts) + first, count, 0);
  });
}

/// For many 8- or 16-bit values: counts each bit pattern, and looks up its bin once.
template <class Count, class Bits>
void count_bit_patterns(call& run, const problem& job, int threads, const locator& locate) {
  constexpr int patterns = 1 << 8 * sizeof(Bits);
  auto* totals = run.scratch<Count>(patterns);
  const auto widen = [&](std::int64_t first, int count, int* slots) {
    read_block<int, Bits>(job.values, first, count, slots);
  };
  count_in_tables(run, job, threads, patterns, widen, totals);
  if (run.sizing()) return;

  clear_counts<Count>(run, job);
  constexpr int step = block_items;
  for (int first = 0; first < patterns; first += step) {
    Bits values[step];
    int bins[step];
    std::iota(values, values + step, static_cast<Bits>(first));
    locate({values, job.values.type, step}, 0, step, bins);
    for (int index = 0; index < step; ++index) {
      if (bins[index] >= 0) static_cast<Count*>(job.counts)[bins[index]] += totals[first + index];
    }
  }
}

/// Adds to the output itself, atomically. Common bins stay in a thread's cache of recent ones, so threads do not
/// fight over them.
template <class Count, class Find>
void count_in_output(call& run, const problem& job, int threads, const Find& find) {
  struct entry {
    int bin;
    Count sum;
  };
  constexpr int cache_bits = 11;
  constexpr int entries = 1 << cache_bits;
  const per_worker<entry> caches(run, threads, entries);
  if (run.sizing()) return;

  auto* counts = static_cast<Count*>(job.counts);
  const auto write_back = [counts](const entry& old) {
    if (old.bin >= 0) std::atomic_ref(counts[old.bin]).fetch_add(old.sum, std::memory_order_relaxed);
  };
  clear_counts<Count>(run, job);
  for (int worker = 0; worker < threads; ++worker) std::fill_n(caches[worker], entries, entry{-1, 0});
  for_each_block<Count>(job, threads, find, [&](int worker, const int* bins, int count, auto weight_at) {
    entry* cache = caches[worker];
    entry evicted[block_items];
    int evictions = 0;
    for (int index = 0; index < count; ++index) {
      entry& cached = cache[bins[index] * 0x9e3779b1U >> (32 - cache_bits)];
      const bool hit = cached.bin == bins[index];
      evicted[evictions] = cached;
      evictions += !hit;
      cached = {bins[index], (hit ? cached.sum : 0) + weight_at(index)};
    }
    // An atomic lets no later load start, so without the prefetch each would wait for memory alone.
    constexpr int ahead = 24;
    for (int index = -ahead; index < evictions; ++index) {
      if (index + ahead < evictions) __builtin_prefetch(counts + larger(evicted[index + ahead].bin, 0), 1);
      if (index >= 0) write_back(evicted[index]);
    }
  });
  for (int worker = 0; worker < threads; ++worker) std::for_each_n(caches[worker], entries, write_back);
}

template <class Count>
void count(call& run, const problem& job) {
  const int threads = threads_for(run, job.size);
  const locator locate(run, job);
  const auto find = [&](std::int64_t first, int size, int* bins) { locate(job.values, first, size, bins); };
  const int value_bytes = size_of(job.values.type);
  const std::int64_t table_items = std::int64_t{threads} * job.bins;
  if (value_bytes == 1 && job.size > 1 << 10) {
    count_bit_patterns<Count, std::uint8_t>(run, job, threads, locate);
  } else if (value_bytes == 2 && job.size / threads > 1 << 18) {
    count_bit_patterns<Count, std::uint16_t>(run, job, threads, locate);
  } else if (table_items <= smaller<std::int64_t>(4 * job.size + 4096, all_tables_bytes / sizeof(Count))) {
    count_in_tables(run, job, threads, job.bins, find, static_cast<Count*>(job.counts));
  } else {
    count_in_output<Count>(run, job, threads, find);
  }
}

void solve(call& run, const problem& job) { job.weighted ? count<double>(run, job) : count<std::uint64_t>(run, job); }

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Vectors find the bins, and each thread counts in a table of its own.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::histogram
