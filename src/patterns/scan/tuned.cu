// The shipped scan for the built-in types. Its kernels are templates that users instantiate too: see
// lanewise/detail/scan_tiles.cuh. Segments have kernels of their own, in patterns/segments/.
#include <lanewise/detail/scan.cuh>

#include "patterns/scan/problem.hpp"
#include "patterns/segments/scan.cuh"

namespace lanewise::patterns::scan::inline LANEWISE_BACKEND {
namespace {

void solve(call& run, const problem& job) {
  if (job.segments.given()) {
    return with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      scan_segments(run, fold, in, job.layout.in.length, job.segments, out, job.exclusive);
    });
  }
  with_fold(job, [&]<class Fold>(const Fold& fold) {
    scan_lines(run, fold, static_cast<const typename Fold::input*>(job.in),
               static_cast<typename Fold::output*>(job.out), job.layout, job.exclusive);
  });
}

}  // namespace

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "One pass: lasting blocks load the next tile while the last one waits for its prefix.",
    .improves_on = "look_back",
    .run = solve};

}  // namespace lanewise::patterns::scan::inline LANEWISE_BACKEND
