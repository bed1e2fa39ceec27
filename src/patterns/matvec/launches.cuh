// From a problem to the shipped kernels: how the work is cut up, and which form of a kernel the addresses allow.
#pragma once

#include "patterns/matvec/kernels.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

struct matvec_policy {
  static constexpr int least_threads = 128;
  static constexpr int most_threads = most_block_threads;
  /// Each multiprocessor holds this many at once, and they keep enough loads on their way.
  static constexpr int filling_threads = 512;
  static constexpr int least_slice_steps = 8;
};

/// The greatest power of two that is at most both, or 1.
inline int power_within(std::int64_t value, int limit) {
  return power_of_two_below(static_cast<int>(smaller<std::int64_t>(value, limit)));
}

/// Fills a block of `threads`, of which `along` share a row. In a step, a thread takes `rows_each` rows and
/// `columns_each` columns. Where the blocks would not fill the GPU once, `sliced` rows are cut up until they do.
template <class Policy>
tiling tiling_of(const call& run, const problem& job, int threads, int along, int rows_each, int columns_each,
                 bool sliced) {
  const auto across = static_cast<int>(smaller<std::int64_t>(threads / along, divide_up(job.m, rows_each)));
  const auto stack = static_cast<int>(smaller<std::int64_t>(threads / along / across, job.batches));
  const std::int64_t row_tiles = divide_up(job.m, across * rows_each);
  const std::int64_t tiles = row_tiles * divide_up(job.batches, stack);
  const int busy = along * across * stack;
  const int filling_blocks = run.limits().processors * ((Policy::filling_threads + busy / 2) / busy);
  const std::int64_t step = along * columns_each;
  const std::int64_t steps = larger<std::int64_t>(divide_up(job.k, step), 1);
  const std::int64_t slices = sliced ? smaller(filling_blocks / tiles, steps / Policy::least_slice_steps) : 1;
  const std::int64_t slice_steps = divide_up(steps, larger<std::int64_t>(slices, 1));
  return {along,
          across,
          stack,
          across * rows_each,
          static_cast<unsigned>(row_tiles),
          static_cast<unsigned>(divide_up(steps, slice_steps)),
          slice_steps * step};
}

/// How many threads each of so many groups of rows may have, before they more than fill the GPU.
template <class Policy>
std::int64_t threads_to_spare(const call& run, std::int64_t groups) {
  return run.limits().processors * Policy::filling_threads / groups;
}

template <class Policy, class T>
tiling tiling_by_rows(const call& run, const problem& job) {
  constexpr int count = pack<T>::count;
  const std::int64_t packs = divide_up(job.k, count);
  // A thread has two packs of a row at least. If it has several, it pays less for adding up the lanes, but a team
  // should still read a good run of bytes at once.
  const int long_run = sizeof(T) == 2 ? 4 : 8;
  const int usual =
      larger(power_within(packs / 2, long_run), power_within(packs / larger(count, 4), Policy::least_threads));
  const std::int64_t spare = threads_to_spare<Policy>(run, job.batches * divide_up(job.m, rows_per_thread));
  const int along = larger(usual, power_within(smaller(packs / 2, spare), Policy::most_threads));
  return tiling_of<Policy>(run, job, larger(along, Policy::least_threads), along, rows_per_thread, count, true);
}

template <class Policy, class T>
tiling tiling_by_columns(const call& run, const problem& job) {
  constexpr int count = pack<T>::count;
  const std::int64_t groups = divide_up(job.m, count);
  const std::int64_t spare = threads_to_spare<Policy>(run, job.batches * groups);
  const int along = power_within(smaller(job.k / column_steps<T, true>, spare), Policy::most_threads);
  // Whole columns for each block save the adding up of slices, if that leaves a block enough of each column to read it
  // well. Single items want half a warp side by side, and a few packs do unless the call is long.
  constexpr int half_warp = warp_size / 2;
  const bool whole_packs = job.m % count == 0;
  const int narrowest = !whole_packs ? half_warp : job.k > 4096 ? 8 : 4;
  if (along * smaller<std::int64_t>(narrowest, groups) <= Policy::most_threads) {
    const int threads = clamped(along * half_warp, Policy::least_threads, Policy::most_threads);
    return tiling_of<Policy>(run, job, threads, along, count, 1, !whole_packs || spare > 2 * along);
  }
  const bool one_tile = groups <= warp_size;
  const int threads = one_tile ? Policy::most_threads : Policy::most_threads / 2;
  const int sliced_along = power_within(threads / (one_tile ? groups : half_warp), along);
  return tiling_of<Policy>(run, job, threads, sliced_along, count, 1, true);
}

/// Whether each line starts on a pack's boundary and is made of whole packs.
template <class T>
bool in_packs(const matmul::matrices<const T>& lines, std::int64_t length) {
  constexpr int count = pack<T>::count;
  return lines.column_stride == 1 && reinterpret_cast<std::uintptr_t>(lines.data) % pack_bytes == 0 &&
         length % count == 0 && lines.row_stride % count == 0 && lines.batch_stride % count == 0;
}

template <class Policy, class T>
void launch_products_of(call& run, const problem& job) {
  using sum = sum_of<T>;
  const bool by_columns = is_column_major(job);
  const tiling cut = by_columns ? tiling_by_columns<Policy, T>(run, job) : tiling_by_rows<Policy, T>(run, job);
  const std::int64_t tiles = divide_up(job.m, cut.rows) * divide_up(job.batches, cut.stack);
  const std::int64_t sliced_tiles = cut.slices > 1 ? tiles : 0;
  const product<T> given{job.a.as<const T>(),
                         job.b.as<const T>(),
                         job.c,
                         job.batches,
                         job.m,
                         job.k,
                         static_cast<sum>(job.alpha),
                         static_cast<sum>(job.beta),
                         job.out_type != job.in_type,
                         cut,
                         run.scratch<sum>(sliced_tiles * cut.slices * cut.stack * cut.rows),
                         run.zeroed_scratch<unsigned>(sliced_tiles)};
  const bool packed = by_columns ? in_packs(given.a.transposed(), job.m)
                                 : in_packs(given.a, job.k) && in_packs(given.x.transposed(), job.k);
  const auto kernel = by_columns ? (packed ? add_columns<T, true> : add_columns<T, false>)
                                 : (packed ? dot_rows<T, true> : dot_rows<T, false>);
  const int threads = round_up(cut.along * cut.across * cut.stack, warp_size);
  const int rows_each = cut.rows / cut.across;
  launch(run, kernel, {tiles * cut.slices, threads, threads * rows_each * static_cast<int>(sizeof(sum))}, given);
}

template <class Policy>
void launch_products(call& run, const problem& job) {
  with_any_float(job.in_type, [&]<class T>(T) { launch_products_of<Policy, T>(run, job); });
}

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
