// Hybrid ELL-COO: the first few entries of each row are in ELL, and what is left of the long rows is in COO. So there
// is little padding, and a long row is shared among many threads. Its additions are atomics again, all to one address.
// jds.cu needs neither padding nor atomics.
#include "patterns/spmv/coo.cuh"
#include "patterns/spmv/ell.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::hybrid, larger(job.a.rows, job.a.listed));
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, sum_own_ell_row<T, Index>, grid_of(job, a.rows), a, x, y);
    if (y.reads_sum) launch(run, add_own_entry<T, Index>, grid_of(job, a.listed), a, x, y.alpha, y.y);
  });
}

}  // namespace

extern const variant<problem> hybrid{.name = "hybrid",
                                     .idea = "ELL for the start of each row, and COO for the ends of the long ones.",
                                     .improves_on = "ell",
                                     .takes_block_size = true,
                                     .declines = declines,
                                     .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
