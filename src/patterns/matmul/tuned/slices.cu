// The second kernel of a product whose k was sliced.
#include "patterns/matmul/tuned/output.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int slice_threads = 256;

/// `ways` lanes share each item of c, and each adds every `ways`-th slice. The order is fixed, unlike that of atomics.
template <class Out, class Sum>
__global__ void add_partial_sums(matrices<const Sum> partial, std::int64_t batches, int slices, int ways, output out) {
  const std::int64_t thread = blockIdx.x * std::int64_t{slice_threads} + threadIdx.x;
  const std::int64_t item = thread >> (__ffs(ways) - 1);
  const std::int64_t line = item / out.n;
  const std::int64_t column = item - line * out.n;
  const std::int64_t batch = line / out.m;
  const std::int64_t row = line - batch * out.m;
  const int way = threadIdx.x & (ways - 1);
  Sum sum[1] = {};
  if (batch < batches) {
#pragma unroll 8
    for (int slice = way; slice < slices; slice += ways) {
      sum[0] += partial.data[partial.offset(slice * batches + batch, row, column)];
    }
  }
  for (int apart = 1; apart < ways; apart *= 2) sum[0] += __shfl_xor_sync(~0U, sum[0], apart);
  if (batch < batches && way == 0) out.put<Out>(batch, row, column, sum);
}

}  // namespace

void add_slices(const call& run, const problem& job, const matrices<void>& partial, int slices) {
  const int ways = smaller(power_of_two_below(slices / 8), slices > 256 ? 32 : 8);
  const launch_shape grid{divide_up(job.batches * job.m * job.n * ways, slice_threads), slice_threads};
  const auto add = [&]<class Out, class Sum>(Out /*item*/, Sum /*sum*/) {
    launch(run, add_partial_sums<Out, Sum>, grid, partial.as<const Sum>(), job.batches, slices, ways, output::of(job));
  };
  switch (job.out_type) {
    case dtype::f16: return add(half{}, 0.0F);
    case dtype::bf16: return add(bfloat16{}, 0.0F);
    case dtype::f32: return add(0.0F, 0.0F);
    default: return add(0.0, 0.0);
  }
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
