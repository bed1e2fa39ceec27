// From a problem to the shipped kernels: how the work is cut up, and which form of a kernel the addresses allow.
#pragma once

#include "patterns/matvec/kernels.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

struct matvec_policy {
  static constexpr int threads = 128;
  static constexpr int wide_threads = 512;           ///< Where a few rows must fill the GPU.
  static constexpr int threads_per_processor = 512;  ///< So many keep enough loads on their way.
  static constexpr int least_sliced_rounds = 2;
};

/// Fills in the rest, given a block's threads and how many of them share a row. A thread takes `rows_each` rows, and
/// `round_each` items of each at a time.
template <class Policy>
tiling complete_tiling(const call& run, const problem& job, int threads, int along, int rows_each, int round_each) {
  const auto across = static_cast<int>(smaller<std::int64_t>(threads / along, divide_up(job.m, rows_each)));
  const auto stack = static_cast<int>(smaller<std::int64_t>(threads / along / across, job.batches));
  const std::int64_t row_tiles = divide_up(job.m, across * rows_each);
  const std::int64_t tiles = row_tiles * divide_up(job.batches, stack);
  const std::int64_t slices =
      larger<std::int64_t>(run.limits().processors * Policy::threads_per_processor / threads / tiles, 1);
  const std::int64_t round = along * round_each;
  const std::int64_t length =
      round * larger<std::int64_t>(divide_up(job.k, slices * round), Policy::least_sliced_rounds);
  return {along,
          across,
          stack,
          across * rows_each,
          static_cast<unsigned>(row_tiles),
          static_cast<unsigned>(larger<std::int64_t>(divide_up(job.k, length), 1)),
          length};
}

template <class Policy, class T>
tiling tiling_by_rows(const call& run, const problem& job) {
  constexpr int round_each = row_steps<T, true> * pack<T>::count;
  const int along =
      power_of_two_above(static_cast<int>(smaller<std::int64_t>(divide_up(job.k, round_each), Policy::threads)));
  return complete_tiling<Policy>(run, job, Policy::threads, along, rows_per_thread, round_each);
}

template <class Policy, class T>
tiling tiling_by_columns(const call& run, const problem& job) {
  constexpr int round_each = column_steps<true>;
  const int along = power_of_two_above(static_cast<int>(smaller<std::int64_t>(divide_up(job.k, round_each), 8)));
  return complete_tiling<Policy>(run, job, Policy::threads, along, pack<T>::count, round_each);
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
