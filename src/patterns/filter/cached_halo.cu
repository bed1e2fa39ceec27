// Cached halo: a block copies only its own tile to shared memory, and reads the halo from global memory. One block's
// halo is its neighbours' tiles, which they load at about the same time, so the L2 cache is likely to have it. The copy
// is then a plain one, and shared memory no longer grows with the kernel.
//
// The price is that every term asks where its item lies, and a warp at the edge of the tile takes both branches. Where
// L1 is as fast as shared memory, as on recent GPUs, that costs more than the tile saves: this rung is then the
// slowest.
#include "patterns/filter/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {
namespace {

__device__ bool is_below(int index, int end) { return index >= 0 && index < end; }

template <class T>
__global__ void cached_halo_filter(const __grid_constant__ problem job, tiling layout,
                                   const __grid_constant__ constant_array weights) {
  float* const items = dynamic_shared<float>();
  const tile_corner corner = layout.corner(job);
  const results out(job, corner, layout.tile);
  const box tile = out.sides;

  with_source<T>(job, corner, tile, [&](const auto& in) {
    layout.for_own_places(tile,
                          [&](const box& at) { items[tile.index_of(at.z, at.y, at.x)] = in.row_at(at.z, at.y)[at.x]; });
  });
  __syncthreads();  // A thread sums items that others have copied.

  with_source<T>(job, corner, tile, [&](const auto& in) {
    layout.for_own_places(tile, [&](const box& at) {
      const box first{at.z - job.z.before, at.y - job.y.before, at.x - job.x.before};
      float sum = 0;
      int tap = 0;
      for (int z = first.z; z < first.z + job.z.count; ++z) {
        for (int y = first.y; y < first.y + job.y.count; ++y) {
          const int shared_columns = is_below(z, tile.z) && is_below(y, tile.y) ? tile.x : 0;
          const auto row = in.row_at(z, y);
          for (int x = first.x; x < first.x + job.x.count; ++x) {
            const float item = is_below(x, shared_columns) ? items[tile.index_of(z, y, x)] : row[x];
            sum = add_term(sum, weights[tap++], item);
          }
        }
      }
      out.write(at, sum);
    });
  });
}

const char* declines(const device_limits& limits, const problem& job) {
  if (const char* reason = unmet(job, tiles_with_side, weights_fit_a_parameter(job))) return reason;
  return first_unmet({{fits_shared_memory(limits, tiles_with_side(job).tile.size(), sizeof(float)),
                       "it takes a tile that fits shared memory"}});
}

void solve(call& run, const problem& job) {
  const tiling layout = tiles_with_side(job);
  const launch_shape shape = layout.shape(bytes_of<float>(static_cast<int>(layout.tile.size())));
  with_u8_or_f32(job, [&]<class T>(T) { launch(run, cached_halo_filter<T>, shape, job, layout, constants_of(job)); });
}

}  // namespace

extern const variant<problem> cached_halo{.name = "cached_halo",
                                          .idea = "Only the tile goes to shared memory; its halo is left to the cache.",
                                          .improves_on = "constant_weights",
                                          .takes_block_size = true,
                                          .takes_tile = true,
                                          .declines = declines,
                                          .run = solve};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
