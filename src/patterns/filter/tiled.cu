// Tiled: a block first copies every item that its results need into shared memory: its own tile, and a halo of its
// neighbours' items around that. The border is settled during the copy, so the sums need no tests. Under 7 × 7 weights
// a tile of 32 × 32 loads 38 × 38 items, 1.4 for each result in place of 49. Halos grow fast in three dimensions: under
// 7 × 7 × 7, a tile of 8 × 8 × 8 loads 5.4 for each.
//
// What limits it now is a load from shared memory for each multiply and add. The tuned kernel keeps a window of items
// in registers, and makes several results from each.
#include "patterns/filter/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {
namespace {

LANEWISE_HOST_DEVICE box with_halo(const box& tile, const problem& job) {
  return {tile.z + job.z.count - 1, tile.y + job.y.count - 1, tile.x + job.x.count - 1};
}

template <class T>
__global__ void tiled_filter(const __grid_constant__ problem job, tiling layout,
                             const __grid_constant__ constant_array weights) {
  float* const items = dynamic_shared<float>();
  const tile_corner corner = layout.corner(job);
  const results out(job, corner, layout.tile);
  const box held = with_halo(out.sides, job);
  const box first = layout.thread();
  const box step = layout.threads;

  with_source<T>(job, corner, out.sides, [&](const auto& in) {
    for (int z = first.z; z < held.z; z += step.z) {
      for (int y = first.y; y < held.y; y += step.y) {
        const auto row = in.row_at(z - job.z.before, y - job.y.before);
        for (int x = first.x; x < held.x; x += step.x) items[held.index_of(z, y, x)] = row[x - job.x.before];
      }
    }
  });
  __syncthreads();  // A thread sums items that others have copied.

  layout.for_own_places(out.sides, [&](const box& at) {
    float sum = 0;
    int tap = 0;
    for (int z = 0; z < job.z.count; ++z) {
      for (int y = 0; y < job.y.count; ++y) {
        const float* row = items + held.index_of(at.z + z, at.y + y, at.x);
        for (int x = 0; x < job.x.count; ++x) sum = add_term(sum, weights[tap++], row[x]);
      }
    }
    out.write(at, sum);
  });
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet(job, tiles_with_side, weights_fit_a_parameter(job))) return reason;
  return first_unmet({{fits_shared_memory(limits, with_halo(tiles_with_side(job).tile, job).size(), sizeof(float)),
                       "it takes a tile that fits shared memory, with its halo"}});
}

void solve(call& run, const problem& job) {
  const tiling layout = tiles_with_side(job);
  const launch_shape shape = layout.shape(bytes_of<float>(static_cast<int>(with_halo(layout.tile, job).size())));
  with_u8_or_f32(job, [&]<class T>(T) { launch(run, tiled_filter<T>, shape, job, layout, constants_of(job)); });
}

}  // namespace

extern const variant<problem> tiled{.name = "tiled",
                                    .idea = "A block copies its tile and a halo to shared memory, and sums from there.",
                                    .improves_on = "constant_weights",
                                    .takes_block_size = true,
                                    .takes_tile = true,
                                    .declines = declines,
                                    .run = solve};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
