// The serial oracle for the matrix-vector product: that of matrix multiply, with one column.
#include "patterns/matvec/problem.hpp"

namespace lanewise::patterns::matmul {
extern const variant<problem> reference;
}  // namespace lanewise::patterns::matmul

namespace lanewise::patterns::matvec {

extern const variant<problem> reference{.name = "reference",
                                        .idea = "One thread makes one dot product after another.",
                                        .run = [](call& run, const problem& job) { matmul::reference.run(run, job); }};

}  // namespace lanewise::patterns::matvec
