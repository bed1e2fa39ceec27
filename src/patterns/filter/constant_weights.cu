// Constant weights: the basic kernel, with its weights in constant memory. They never change, and all the lanes of a
// warp want the same one at once, which is just what the constant cache is built for. Loads from global memory halve.
// That gains little where L1 already served them in one turn. Each item is still loaded once for every weight; tiled.cu
// loads it once for a whole block.
//
// The usual way is a `__constant__` array that cudaMemcpyToSymbol fills. But a program has one such array, so calls on
// two streams would overwrite each other's weights. A kernel's parameters lie in constant memory too, and each launch
// has its own. So the weights are a parameter, and `__grid_constant__` has them read in place and never copied.
#include "patterns/filter/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void constant_filter(const __grid_constant__ problem job, tiling layout,
                                const __grid_constant__ constant_array weights) {
  const tile_corner corner = layout.corner(job);
  const results out(job, corner, layout.tile);
  const box mine = layout.thread();
  if (!out.holds(mine)) return;

  with_source<T>(job, corner, out.sides, [&](const auto& in) {
    float sum = 0;
    int tap = 0;
    for (int z = 0; z < job.z.count; ++z) {
      for (int y = 0; y < job.y.count; ++y) {
        const auto row = in.row_at(mine.z - job.z.before + z, mine.y - job.y.before + y);
        for (int x = 0; x < job.x.count; ++x) sum = add_term(sum, weights[tap++], row[mine.x - job.x.before + x]);
      }
    }
    out.write(mine, sum);
  });
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, thread_per_result, weights_fit_a_parameter(job));
}

void solve(call& run, const problem& job) {
  const tiling layout = thread_per_result(job);
  with_u8_or_f32(job,
                 [&]<class T>(T) { launch(run, constant_filter<T>, layout.shape(), job, layout, constants_of(job)); });
}

}  // namespace

extern const variant<problem> constant_weights{.name = "constant_weights",
                                               .idea = "The weights come from constant memory, a whole warp's at once.",
                                               .improves_on = "basic",
                                               .takes_block_size = true,
                                               .declines = declines,
                                               .run = solve};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
