// CSC: a thread for each column, which reads its item of x once and adds a product to each row that the column meets.
// It has the faults of both its neighbours: the atomics of coo.cu, and the scattered reads and uneven work of csr.cu.
// The format earns its place where x is sparse too, and as the CSR form of the transpose.
#include "patterns/spmv/teaching.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

template <class T, class Index>
__global__ void add_own_column(typed_form<T, Index> a, const T* x, T alpha, T* y) {
  const std::int64_t column = thread_in_grid();
  if (column >= a.columns) return;
  const T factor = x[column];
  const Index end = a.offsets[column + 1];
  for (Index at = a.offsets[column]; at < end; ++at) {
    add_atomically(&y[a.row_indices[at]], alpha * (a.values[at] * factor));
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::csc, larger(job.a.rows, job.a.columns));
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, scale_rows<T>, grid_of(job, a.rows), a.rows, y);
    if (y.reads_sum) launch(run, add_own_column<T, Index>, grid_of(job, a.columns), a, x, y.alpha, y.y);
  });
}

}  // namespace

extern const variant<problem> csc{.name = "csc",
                                  .idea = "A thread adds one column's products to their rows, atomically.",
                                  .takes_block_size = true,
                                  .declines = declines,
                                  .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
