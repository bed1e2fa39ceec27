// The serial oracle for transpose.
#include <cstring>

#include "patterns/transpose/problem.hpp"

namespace lanewise::patterns::transpose {
namespace {

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  for (std::int64_t matrix = 0; matrix < job.batches; ++matrix) {
    for (std::int64_t row = 0; row < job.rows; ++row) {
      for (std::int64_t column = 0; column < job.columns; ++column) {
        std::memcpy(job.out.at(matrix, column, row), job.in.at(matrix, row, column), job.item_bytes);
      }
    }
  }
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread copies each item to its place.", .run = solve};

}  // namespace lanewise::patterns::transpose
