// The shipped product as other GPUs run it: with f64 tensor cores, or with none for bf16 and TF32. Small products are
// split, and thin ones tiled.
#include "patterns/matmul/tuned/launches.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

template <int Architecture>
struct tiny_policy : matmul_policy {
  static kernel_features features(const call& /*run*/) {
    return {.architecture = Architecture, .fast_f64 = Architecture == 80};
  }

  static bool suits_no_tile(const problem& job) {
    return job.batches * larger(job.m, job.n) > 1000 && is_too_thin_for_tiles(job);
  }
  static bool worth_splitting(const problem& job) { return job.k >= 16; }
};

void solve(call& run, const problem& job) {
  if (job.k % 2 == 0) return solve_tuned<tiny_policy<75>>(run, job);
  solve_tuned<tiny_policy<80>>(run, job);
}

}  // namespace

extern const variant<problem> tuned{.name = "tuned", .idea = "Other GPUs' paths.", .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
