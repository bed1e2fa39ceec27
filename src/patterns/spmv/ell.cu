// ELL: a thread for each row again, but the rows are padded to one length and stored with all their first entries
// together, then all their second ones. So a warp's loads are coalesced. The price is the padding: one long row makes
// every row as long, and the form may not fit in memory at all. hybrid.cu takes the long rows' ends out.
#include "patterns/spmv/ell.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, sparse_format::ell, job.a.rows);
}

void solve(call& run, const problem& job) {
  with_arrays(job, [&]<class T, class Index>(const typed_form<T, Index>& a, const T* x, const row_writer<T>& y) {
    launch(run, sum_own_ell_row<T, Index>, grid_of(job, a.rows), a, x, y);
  });
}

}  // namespace

extern const variant<problem> ell{.name = "ell",
                                  .idea = "Rows padded to one length and stored by columns, so that loads coalesce.",
                                  .improves_on = "csr",
                                  .takes_block_size = true,
                                  .declines = declines,
                                  .run = solve};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
