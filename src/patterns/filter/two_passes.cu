// Two passes, for blurs. Each weight of a blur is a factor for its column times one for its row. So blurring the rows,
// and then the columns of that result, gives the same sums: for 17 × 17 weights, in 34 terms and not 289. A volume
// takes a third pass. Each pass is the tiled kernel with one line of weights.
//
// The price is that the image goes out to global memory and back between passes, as f32 so that it is rounded only at
// the end. The tuned kernel makes both passes on chip.
#include "patterns/filter/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

extern const variant<problem> tiled;

namespace {

constexpr int axis_count = 3;

/// The blur along one axis alone. The factors add up to 1, so a constant border is the same for every pass.
problem pass_along(const problem& job, int axis) {
  problem pass = job;
  pass.x = axis == 0 ? job.x : taps{};
  pass.y = axis == 1 ? job.y : taps{};
  pass.z = axis == 2 ? job.z : taps{};
  pass.weights = (axis == 0 ? job.x : axis == 1 ? job.y : job.z).factors;
  return pass;
}

template <class Void>
grid<Void> dense_grid(const problem& job, float* items) {
  const std::int64_t row = job.width * job.channels;
  return {items, dtype::f32, job.depth * job.height * row, job.height * row, row, job.channels, 1};
}

const char* declines(const device_limits& limits, const problem& job) {
  if (!job.separable()) return "it takes only box and Gaussian blurs";
  for (int axis = 0; axis < axis_count; ++axis) {
    if (const char* reason = tiled.declines(limits, pass_along(job, axis))) return reason;
  }
  return nullptr;
}

void solve(call& run, const problem& job) {
  const int last = job.z.count > 1 ? 2 : job.y.count > 1 ? 1 : 0;
  grid<const void> from = job.in;
  for (int axis = 0; axis <= last; ++axis) {
    problem pass = pass_along(job, axis);
    pass.in = from;
    if (axis < last) {
      if (weight_count(pass) == 1) continue;
      float* const between = run.scratch<float>(job.batches * job.depth * job.height * job.width * job.channels);
      pass.out = dense_grid<void>(job, between);
      from = dense_grid<const void>(job, between);
    }
    tiled.run(run, pass);
  }
}

}  // namespace

extern const variant<problem> two_passes{.name = "two_passes",
                                         .idea = "A blur is one pass along each axis, through global memory.",
                                         .improves_on = "tiled",
                                         .takes_block_size = true,
                                         .takes_tile = true,
                                         .declines = declines,
                                         .run = solve};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
