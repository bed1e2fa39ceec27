// CSR: a thread for each row. It keeps the sum in a register, so there are no atomics, and an offset for each row takes
// the place of a row index for each entry. But the lanes of a warp read addresses a whole row apart, and all wait for
// the one with the longest row. ell.cu mends the first, and jds.cu the second.
#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

template <class T, class Index>
__global__ void sum_own_row(typed_form<T, Index> a, const T* x, row_writer<T> y) {
  const std::int64_t row = thread_in_grid();
  if (row >= a.rows) return;
  T sum{};
  const Index end = a.offsets[row + 1];
  for (Index at = a.offsets[row]; at < end; ++at) sum += a.values[at] * x[a.column_indices[at]];
  y.write(row, sum);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::csr, job.a.rows);
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, sum_own_row<T, Index>, grid_of(job, a.rows), a, x, y);
  });
}

}  // namespace

extern const variant<problem> csr{.name = "csr",
                                  .idea = "A thread sums one row, with no atomics.",
                                  .improves_on = "coo",
                                  .takes_block_size = true,
                                  .declines = declines,
                                  .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
