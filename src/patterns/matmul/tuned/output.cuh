// Where sums go: into c, scaled by alpha and beta, or into partial sums if k was sliced.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/half.hpp>

#include <cmath>
#include <cstdint>

#include "patterns/matmul/problem.hpp"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

struct output {
  matrices<void> c;
  dtype type;
  std::int64_t m;
  std::int64_t n;
  double alpha;
  double beta;

  static output of(const problem& job) { return {job.c, job.out_type, job.m, job.n, job.alpha, job.beta}; }

  template <class Out>
  __device__ Out* at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return static_cast<Out*>(c.data) + c.offset(batch, row, column);
  }

  /// Every path to c rounds as this does, so the choice of path, which depends on alignment, changes no bit.
  template <class Out, class Sum>
  __device__ Out result(Sum sum, Out old) const {
    const Sum scaled = static_cast<Sum>(alpha) * sum;
    if (beta == 0) return static_cast<Out>(scaled);
    if constexpr (sizeof(Sum) == 4) {
      return static_cast<Out>(fmaf(static_cast<Sum>(beta), static_cast<Sum>(old), scaled));
    } else {
      return static_cast<Out>(fma(beta, static_cast<Sum>(old), scaled));
    }
  }

  /// Writes those of `Count` neighbours in a row that lie inside c.
  template <class Out, class Sum, int Count>
  __device__ void put(std::int64_t batch, std::int64_t row, std::int64_t column, const Sum (&sums)[Count]) const {
    if (row >= m || column >= n) return;
    using items = pack<Out, Count>;
    Out* to = at<Out>(batch, row, column);
    if (Count > 1 && c.column_stride == 1 && column + Count <= n && items::aligned(to)) {
      unpacked<Out, Count> values = {};
      if (beta != 0) values = items::load(to).unpack();
#pragma unroll
      for (int item = 0; item < Count; ++item) values.items[item] = result(sums[item], values.items[item]);
      items::of(values).store(to);
      return;
    }
#pragma unroll
    for (int item = 0; item < Count; ++item, to += c.column_stride) {
      if (column + item < n) *to = result(sums[item], beta == 0 ? Out{} : *to);
    }
  }
};

/// Adds `slices` sums for each item into c. Each slice has batches of its own in `partial`.
void add_slices(const call& run, const problem& job, const matrices<void>& partial, int slices);

/// `multiply(output)` writes `slices` sums for each item, of type f64 for f64 and else f32, and these are added into c.
template <class Multiply>
void through_slices(call& run, const problem& job, int slices, Multiply multiply) {
  const bool is_f64 = job.out_type == dtype::f64;
  const int sum_bytes = is_f64 ? 8 : 4;
  const std::int64_t pitch = round_up(job.n, pack_bytes / sum_bytes);
  const matrices<void> partial{run.scratch<char>(slices * job.batches * job.m * pitch * sum_bytes), job.m * pitch,
                               pitch, 1};
  multiply(output{partial, is_f64 ? dtype::f64 : dtype::f32, job.m, job.n, 1, 0});
  add_slices(run, job, partial, slices);
}

/// The same, but one slice goes straight to c.
template <class Multiply>
void into_c(call& run, const problem& job, int slices, Multiply multiply) {
  if (slices == 1) return multiply(output::of(job));
  through_slices(run, job, slices, multiply);
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
