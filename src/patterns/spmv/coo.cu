// COO: a thread for each entry, which adds its product to its row of y. Every thread has the same work whatever the
// rows' lengths, and neighbours read neighbouring entries. But they also add to the same row, so each addition is an
// atomic that waits its turn, in an order that changes from run to run. csr.cu gives each row one owner.
#include "patterns/spmv/coo.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::coo, larger(job.a.rows, job.a.listed));
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, scale_rows<T>, grid_of(job, a.rows), a.rows, y);
    if (y.reads_sum) launch(run, add_own_entry<T, Index>, grid_of(job, a.listed), a, x, y.alpha, y.y);
  });
}

}  // namespace

extern const variant<problem> coo{.name = "coo",
                                  .idea = "A thread adds one entry's product to its row, atomically.",
                                  .takes_block_size = true,
                                  .declines = declines,
                                  .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
