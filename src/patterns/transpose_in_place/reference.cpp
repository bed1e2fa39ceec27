// The serial oracle for the transpose in place. It keeps a whole copy of any matrix that is not square.
#include <algorithm>

#include "patterns/transpose_in_place/problem.hpp"

namespace lanewise::patterns::transpose {
extern const variant<problem> reference;
}  // namespace lanewise::patterns::transpose

namespace lanewise::patterns::transpose_in_place {
namespace {

void swap_across_diagonal(const problem& job, std::int64_t matrix) {
  for (std::int64_t row = 1; row < job.rows; ++row) {
    for (std::int64_t column = 0; column < row; ++column) {
      std::byte* const below = job.items.at(matrix, row, column);
      std::swap_ranges(below, below + job.item_bytes, job.items.at(matrix, column, row));
    }
  }
}

void solve(call& run, const problem& job) {
  auto* const copy = run.scratch<std::byte>(job.square() ? 0 : job.matrix_bytes());
  if (run.sizing()) return;
  for (std::int64_t matrix = 0; matrix < job.batches; ++matrix) {
    if (job.square()) {
      swap_across_diagonal(job, matrix);
    } else {
      std::byte* const items = job.items.at(matrix, 0, 0);
      std::copy_n(items, job.matrix_bytes(), copy);
      transpose::reference.run(run, transpose::problem::dense(copy, items, job.item_bytes, 1, job.rows, job.columns));
    }
  }
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread swaps across the diagonal, or works from a copy.", .run = solve};

}  // namespace lanewise::patterns::transpose_in_place
