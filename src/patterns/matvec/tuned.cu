// The shipped matrix-vector product. Its kernels are in kernels.cuh.
#include "patterns/matvec/launches.cuh"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Many threads share each row, and read the matrix 16 bytes at a time in the direction in which it lies.",
    .improves_on = "thread_per_row",
    .run = launch_products<matvec_policy>};

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
