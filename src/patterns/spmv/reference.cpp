// The serial oracle for the sparse matrix-vector product. It multiplies in whichever format the matrix has.
#include <algorithm>

#include "patterns/spmv/problem.hpp"
#include "patterns/spmv/typed_form.hpp"

namespace lanewise::patterns::spmv {
namespace {

void solve(call& run, const problem& job) {
  with_typed_form(job.a, [&]<class T, class Index>(const typed_form<T, Index>& a) {
    T* sums = run.scratch<T>(a.rows);
    if (run.sizing()) return;
    const T* x = static_cast<const T*>(job.x);
    std::fill_n(sums, a.rows, T{});
    for_each_entry(job.a.format, a,
                   [&](std::int64_t row, std::int64_t column, const T& value) { sums[row] += value * x[column]; });
    const auto y = row_writer<T>::of(job);
    for (std::int64_t row = 0; row < a.rows; ++row) y.write(row, sums[row]);
  });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread adds each entry's product to its row, in any format.", .run = solve};

}  // namespace lanewise::patterns::spmv
