// The tuned kernel for products that would leave most of any tile empty: each sum is made straight from global memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/tuned/output.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

inline constexpr int direct_threads = 256;
inline constexpr int strip_rows = 4;

inline bool is_too_thin_for_tiles(const problem& job) {
  const std::int64_t items = job.m * job.n;
  // Threads and terms are counted in 32 bits, and from a k of 32 several lanes share a sum.
  return (items <= 64 || (job.k <= 16 && smaller(job.m, job.n) <= 16)) &&
         job.batches * items <= INT32_MAX / (job.k < 32 ? 1 : 32) && job.k / 2 <= INT32_MAX;
}

/// 2^`way_bits` lanes share a strip of a column of c, and take turns along a slice of k. `b` is transposed, n × k.
template <class In>
__global__ void __launch_bounds__(direct_threads)
    multiply_directly(matrices<const In> a, matrices<const In> b, std::int64_t k, unsigned batches, unsigned slices,
                      std::int64_t per_slice, int way_bits, output out) {
  using sum_type = std::conditional_t<sizeof(In) == 8, double, float>;
  const unsigned strips_down = divide_up(static_cast<unsigned>(out.m), strip_rows);
  const auto n = static_cast<unsigned>(out.n);
  const unsigned strip = (blockIdx.x * direct_threads + threadIdx.x) >> way_bits;
  const unsigned out_batch = strip / n / strips_down;
  const unsigned top = (strip / n - out_batch * strips_down) * strip_rows;
  const unsigned slice = out_batch < batches ? 0 : out_batch / batches;
  const int rows = slice < slices ? smaller<unsigned>(out.m - top, strip_rows) : 0;
  const int ways = 1 << way_bits;
  const int way = threadIdx.x & (ways - 1);

  sum_type sums[strip_rows][1] = {};
  if (rows > 0) {
    const std::int64_t first = slice * per_slice + way;
    const In* left = a.data + a.offset(out_batch - slice * batches, top, first);
    const In* right = b.data + b.offset(out_batch - slice * batches, strip % n, first);
    const auto terms = static_cast<int>((smaller(per_slice - way, k - first) + ways - 1) >> way_bits);
#pragma unroll 4
    for (int term = 0; term < terms; ++term, left += ways * a.column_stride, right += ways * b.column_stride) {
      const auto factor = static_cast<sum_type>(*right);
#pragma unroll
      for (int row = 0; row < strip_rows; ++row) {
        sums[row][0] += static_cast<sum_type>(left[(row < rows ? row : 0) * a.row_stride]) * factor;
      }
    }
  }
#pragma unroll
  for (int row = 0; row < strip_rows; ++row) {
    for (int apart = 1; apart < ways; apart *= 2) sums[row][0] += __shfl_xor_sync(~0U, sums[row][0], apart);
    if (row >= rows || way != 0) continue;
    if (sizeof(In) > 2 || out.type == dtype::f32) {
      out.put<sum_type>(out_batch, top + row, strip % n, sums[row]);
    } else {
      out.put<In>(out_batch, top + row, strip % n, sums[row]);
    }
  }
}

template <class In>
void launch_directly(call& run, const problem& job) {
  const std::int64_t strips = job.batches * divide_up(job.m, strip_rows) * job.n;
  const std::int64_t threads = std::int64_t{run.limits().processors} * run.limits().threads_per_processor;
  const int ways = static_cast<int>(smaller<std::int64_t>(power_of_two_below(job.k / 16), 32));
  const std::int64_t wanted = clamped<std::int64_t>(smaller(threads / (strips * ways), job.k / 1024), 1, 2048);
  const std::int64_t per_slice = round_up(divide_up(job.k, wanted), ways);
  const auto slices = static_cast<int>(divide_up(job.k, per_slice));
  into_c(run, job, slices, [&](const output& out) {
    launch(run, multiply_directly<In>, {divide_up(strips * slices * ways, direct_threads), direct_threads},
           job.a.as<const In>(), job.b.transposed().as<const In>(), job.k, job.batches, slices, per_slice,
           bits_for(ways), out);
  });
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
