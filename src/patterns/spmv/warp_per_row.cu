// CSR with a warp for each row: its lanes read 32 neighbouring entries at a time, and add their sums with shuffles. So
// loads coalesce with no change of format. But a row of 7 entries leaves 25 lanes idle, and one of a million is still
// one warp's work. The tuned kernel shares out the entries evenly, wherever the rows end.
#include <lanewise/detail/warp.cuh>

#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

template <class T, class Index>
__global__ void sum_row_in_warp(typed_form<T, Index> a, const T* x, row_writer<T> y) {
  const std::int64_t row = thread_in_grid() / warp_size;
  if (row >= a.rows) return;  // The whole warp, so no shuffle misses a lane.
  T sum{};
  const std::int64_t end = a.offsets[row + 1];
  for (std::int64_t at = std::int64_t{a.offsets[row]} + lane_index(); at < end; at += warp_size) {
    sum += a.values[at] * x[a.column_indices[at]];
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) sum += shuffle_down(sum, distance);
  if (lane_index() == 0) y.write(row, sum);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  if (threads_of(job) % warp_size != 0) return "it takes a block size that is a multiple of 32";
  return unmet(job, sparse_format::csr, job.a.rows * warp_size);
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, sum_row_in_warp<T, Index>, grid_of(job, a.rows * warp_size), a, x, y);
  });
}

}  // namespace

extern const variant<problem> warp_per_row{
    .name = "warp_per_row",
    .idea = "A warp reads one CSR row side by side, and adds its lanes' sums with shuffles.",
    .improves_on = "csr",
    .takes_block_size = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
