// The shipped reduce for the built-in types. Its kernels are templates that users instantiate too: see
// lanewise/detail/reduce_tiles.cuh. Segments have kernels of their own, in patterns/segments/.
#include <lanewise/detail/reduce.cuh>

#include "patterns/reduce/problem.hpp"
#include "patterns/segments/reduce.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

void solve(call& run, const problem& job) {
  if (job.segments.given()) {
    return with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      reduce_segments(run, fold, in, job.layout.in.length, job.segments, out);
    });
  }
  with_fold(job, [&]<class Fold>(const Fold& fold) {
    reduce_lines(run, fold, static_cast<const typename Fold::input*>(job.in),
                 static_cast<typename Fold::output*>(job.out), job.layout);
  });
}

}  // namespace

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "One launch: 16-byte loads, a tile a block, and the last block in folds the rest.",
    .improves_on = "warp_shuffle",
    .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
