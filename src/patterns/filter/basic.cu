// Basic: a thread makes one result, and loads every weight and every item under one from global memory. That is two
// loads of 4 bytes for each multiply and add. The caches serve most of them, but each still takes an instruction and a
// turn at the cache. Half are for weights, which every thread reads in the same order: constant_weights.cu uses that.
#include "patterns/filter/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void basic_filter(const __grid_constant__ problem job, tiling layout, const float* weights) {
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
        for (int x = 0; x < job.x.count; ++x) {
          const float weight = weights[tap++];
          sum = add_term(sum, weight, row[mine.x - job.x.before + x]);
        }
      }
    }
    out.write(mine, sum);
  });
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return unmet(job, thread_per_result, {weight_count(job) <= 1 << 22, "it takes at most 4,194,304 weights"});
}

void solve(call& run, const problem& job) {
  const tiling layout = thread_per_result(job);
  const float* weights =
      upload<float>(run, weight_count(job), [&](std::int64_t at) { return weight_as<float>(job, at); });
  with_u8_or_f32(job, [&]<class T>(T) { launch(run, basic_filter<T>, layout.shape(), job, layout, weights); });
}

}  // namespace

extern const variant<problem> basic{.name = "basic",
                                    .idea = "A thread makes one result, from weights and items in global memory.",
                                    .takes_block_size = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
