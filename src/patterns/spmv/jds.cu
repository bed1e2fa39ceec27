// JDS: ELL with the rows sorted by falling length, and the padding left out. Loads still coalesce, and the lanes of a
// warp have rows of nearly one length. But the longest row is still one thread's work, and all else may have finished
// long before it. warp_per_row.cu shares a row among 32.
#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

template <class T, class Index>
__global__ void sum_own_jagged_row(typed_form<T, Index> a, const T* x, row_writer<T> y) {
  const std::int64_t rank = thread_in_grid();  // Of this thread's row, among the sorted ones.
  if (rank >= a.rows) return;
  T sum{};
  for (std::int64_t jagged = 0; jagged < a.width; ++jagged) {
    const std::int64_t at = a.offsets[jagged] + rank;
    if (at >= a.offsets[jagged + 1]) break;  // Only longer rows reach this jagged column.
    sum += a.values[at] * x[a.column_indices[at]];
  }
  y.write(a.row_order[rank], sum);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::jds, job.a.rows);
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, sum_own_jagged_row<T, Index>, grid_of(job, a.rows), a, x, y);
  });
}

}  // namespace

extern const variant<problem> jds{
    .name = "jds",
    .idea = "Rows sorted by length, so that a warp's lanes finish together with no padding.",
    .improves_on = "hybrid",
    .takes_block_size = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
