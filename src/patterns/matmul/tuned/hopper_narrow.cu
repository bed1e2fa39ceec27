// The tuned kernel for f16, bf16, TF32 and split precision on Hopper: warpgroups multiply from the ring with wgmma.
#include <lanewise/detail/staging.cuh>

#include "patterns/matmul/tuned/hopper_ring.cuh"

namespace lanewise::patterns::matmul::hopper {
namespace {

// Each warpgroup has 64 rows.
using narrow_shapes =
    shapes<shape<128, 256, 2, 2, 4, 640, 2600>, shape<128, 192, 2, 2, 4, 490, 2100>,
           shape<128, 128, 2, 1, 6, 385, 1400>, shape<64, 128, 1, 1, 8, 260, 900>, shape<64, 64, 1, 1, 8, 175, 650>>;
using split_shape = shape<128, 128, 2, 2, 3, 1100, 3000, 2>;

template <class Item, class Shape, bool ADenseInK, bool BDenseInK>
__device__ void multiply_tile(float (&sums)[Shape::columns / 8][4], typename Shape::memory& shared, int group,
                              int steps, ring_place<Shape::stages>& at) {
  constexpr int fragments = Shape::columns / 8;
  if constexpr (Shape::parts == 1) {
    int before = 0;
    for (int step = 0; step < steps; ++step, at.advance()) {
      const auto& stage = shared.ring[at.stage];
      shared.filled[at.stage].wait(at.parity);
      open_product_group();
      multiply_boxes<Item, ADenseInK, BDenseInK>(sums, &stage.a[0][group], stage.b[0], step > 0);
      close_product_group();
      wait_for_products<1>();
      if (step > 0) release<Shape>(shared.emptied[before]);
      before = at.stage;
    }
    wait_for_products<0>();
    settle(sums);
    release<Shape>(shared.emptied[before]);
  } else {
    // Tensor cores round towards zero, so they add up the high parts' products for only one step.
    float highs[fragments][4];
    float lows[fragments][4];
#pragma unroll
    for (int index = 0; index < 4 * fragments; ++index) sums[index / 4][index % 4] = 0;
    for (int step = 0; step < steps; ++step, at.advance()) {
      const auto& stage = shared.ring[at.stage];
      shared.filled[at.stage].wait(at.parity);
      open_product_group();
      multiply_boxes<Item, ADenseInK, BDenseInK>(highs, &stage.a[0][group], stage.b[0], false);
      close_product_group();
      multiply_boxes<Item, ADenseInK, BDenseInK>(lows, &stage.a[0][group], stage.b[1], step > 0);
      multiply_boxes<Item, ADenseInK, BDenseInK>(lows, &stage.a[1][group], stage.b[0], true);
      close_product_group();
      wait_for_products<1>();
      settle(highs);
#pragma unroll
      for (int index = 0; index < 4 * fragments; ++index) sums[index / 4][index % 4] += highs[index / 4][index % 4];
      wait_for_products<0>();
      release<Shape>(shared.emptied[at.stage]);
    }
    settle(lows);
#pragma unroll
    for (int index = 0; index < 4 * fragments; ++index) {
      sums[index / 4][index % 4] += lows[index / 4][index % 4] / low_part_scale;
    }
  }
}

/// A warp hands its 16 rows to the TMA, and goes on while the last of them leave.
template <class Out, int Fragments>
__device__ void store_fragments(const float (&sums)[Fragments][4], patch (&through)[2], const arguments& given,
                                int plane, int row, int column) {
  constexpr int per_patch = row_bytes / sizeof(Out) / 8;
  constexpr int in_use = Fragments / per_patch % 2 == 0 ? 2 : 1;
  const auto alpha = static_cast<float>(given.out.alpha);
#pragma unroll
  for (int first = 0; first < Fragments; first += per_patch) {
    patch& next = through[first / per_patch % in_use];
    if (lane_index() == 0) wait_for_stores<in_use - 1>();
    __syncwarp();  // The patch's last store has read it.
    next.fill<Out>(sums + first, [&](float sum) { return static_cast<Out>(alpha * sum); });
    fence_for_bulk_store();
    __syncwarp();  // The patch is whole.
    if (lane_index() == 0) store_box(given.c, column + 8 * first, row, plane, &next);
  }
}

/// `Item` is half, bfloat16, or float for TF32.
template <class Item>
struct narrow_math {
  using item = Item;
  static constexpr bool is_tf32 = sizeof(Item) == 4;
  static constexpr bool stores_patches = true;

  template <class Shape>
  __device__ static void multiply_tiles(const arguments& given, typename Shape::memory& shared, int warp) {
    ring_place<Shape::stages> at;
    for_each_tile<Shape>(given.tiles, [&](const tile_place& place) {
      float sums[Shape::columns / 8][4];
      const auto multiply = [&](auto a_dense_in_k, auto b_dense_in_k) {
        multiply_tile<Item, Shape, decltype(a_dense_in_k)::value, decltype(b_dense_in_k)::value>(sums, shared, warp / 4,
                                                                                                 place.steps, at);
      };
      if constexpr (is_tf32) {
        multiply(std::true_type{}, std::true_type{});
      } else {
        with_layouts(given, multiply);
      }
      const std::int64_t row = place.row + warp * patch_rows;
      if (Shape::parts == 2 || !given.c_is_mapped) {
        put_fragments<Item, Shape::parts == 2>(sums, shared.leaving[warp][0], given.out, given.split, place.out_batch,
                                               row, place.column);
      } else if (is_tf32 || given.out.type == dtype::f32) {
        store_fragments<float>(sums, shared.leaving[warp], given, place.out_batch, row, place.column);
      } else {
        store_fragments<Item>(sums, shared.leaving[warp], given, place.out_batch, row, place.column);
      }
    });
    if (lane_index() == 0) wait_for_stores<0>();
  }
};

}  // namespace

template <class Item>
void multiply_narrow(call& run, const problem& job, const operands& from) {
  launch_quickest<narrow_math<Item>, narrow_shapes>(run, job, from);
}

template void multiply_narrow<half>(call&, const problem&, const operands&);
template void multiply_narrow<bfloat16>(call&, const problem&, const operands&);
template void multiply_narrow<float>(call&, const problem&, const operands&);

void multiply_split(const call& run, const problem& job, const operands& from, const split_state& split) {
  const tiling tiles = tile(job, run.limits(), split_shape::cost(sizeof(half)), false);
  launch_tiles<narrow_math<half>, split_shape>(run, from, tiles, output::of(job), split);
}

}  // namespace lanewise::patterns::matmul::hopper
