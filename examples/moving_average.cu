// An exponential moving average, y[i] = 0.9 y[i - 1] + 0.1 x[i], looks serial. But each step is a map y -> a y + b, and
// composing maps is associative, so a scan finds every y at once. The order of composition matters: this operator does
// not commute.
#include <lanewise/gpu/reduce.cuh>
#include <lanewise/gpu/scan.cuh>

#include <cstdio>
#include <vector>

namespace lw = lanewise;

struct affine {
  double scale;
  double shift;
};

struct compose_affine {
  __device__ affine operator()(const affine& first, const affine& second) const {
    return {second.scale * first.scale, second.scale * first.shift + second.shift};
  }
};

int main() try {
  std::vector<affine> host_steps(1'000'000);
  for (std::size_t index = 0; index < host_steps.size(); ++index)
    host_steps[index] = {0.9, 0.1 * static_cast<double>(index)};

  const auto ctx = lw::context::cuda();
  const auto steps = lw::to_device(ctx, host_steps);
  const affine identity{1, 0};

  lw::buffer<affine> averages(ctx, steps.size());
  lw::gpu::inclusive_scan(ctx, steps, averages, identity, compose_affine{});

  lw::buffer<affine> last(ctx, 1);
  lw::gpu::reduce(ctx, steps, last, identity, compose_affine{});

  // From y = 0, a map gives its shift. The average of a ramp trails it by 9.
  std::printf("y[1000] = %.3f, the last y = %.3f\n", lw::to_host(ctx, averages)[1000].shift,
              lw::to_host(ctx, last)[0].shift);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
