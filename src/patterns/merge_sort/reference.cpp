// The serial oracle for merge sort: the reference merge, on runs of 1, 2, 4 and so on.
#include "patterns/merge_sort/passes.hpp"

namespace lanewise::patterns::merge {
extern const variant<problem> reference;
}  // namespace lanewise::patterns::merge

namespace lanewise::patterns::merge_sort {
namespace {

void solve(call& run, const problem& job) {
  const passes all(run, job);
  if (run.sizing()) return;
  all.load(0, job.size);
  for (int pass = 0; pass < all.count(); ++pass) {
    for (std::int64_t first = 0; first < job.size; first += std::int64_t{2} << pass) {
      merge::reference.run(run, all.pair_at(pass, first));
    }
  }
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread merges runs of 1, 2, 4 and so on.", .run = solve};

}  // namespace lanewise::patterns::merge_sort
