// The shipped sparse matrix-vector product. tuned/layout.hpp describes its plan, and tuned/span.cuh the work of a warp.
#include "patterns/spmv/tuned/planner.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Every warp takes as many entries, whatever the rows, by a plan that also shortens the column indices.",
    .improves_on = "warp_per_row",
    .prepare = make_plan<spmv_policy>,
    .run = launch_product<spmv_policy>};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
