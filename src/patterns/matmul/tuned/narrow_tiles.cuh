// The tuned kernel for f16, bf16, TF32 and split precision on GPUs without wgmma: a ring of stages that asynchronous
// copies fill, and `mma`. Operands are dense in k.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/mma.cuh>

#include <cstdint>

#include "patterns/matmul/tuned/patches.cuh"
#include "patterns/matmul/tuned/repack.cuh"
#include "patterns/matmul/tuned/tiling.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

/// 2 × 2 warps. `Parts` is 2 for split precision.
template <int Rows, int Columns, int Parts = 1>
struct narrow_shape {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int parts = Parts;
  static constexpr int threads = 128;
  static constexpr int stages = 3;
  static constexpr int step_packs = 4;

  /// A pack of padding puts eight lines in different banks.
  template <int Lines>
  using panel = uint4[Parts][Lines][step_packs + 1];

  struct stage {
    panel<Rows> a;
    panel<Columns> b;
  };

  template <class Item>
  static tile_cost cost() {
    return {Rows,
            Columns,
            step_packs * items_per_pack(sizeof(Item)),
            0.012 * Rows * Columns + 0.4 * (Rows + Columns),
            0.05 * Rows * Columns,
            2};
  }
};

template <class Item, class Shape, int Lines>
__device__ void load_narrow_panel(typename Shape::template panel<Lines>& to, const operand& from, std::int64_t batch,
                                  std::int64_t first_line, std::int64_t step) {
  const int place = threadIdx.x % Shape::step_packs;
  const std::int64_t k = (step * Shape::step_packs + place) * (pack_bytes / sizeof(Item));
  const Item* planes = static_cast<const Item*>(from.data) + batch * from.planes_per_batch * from.plane_stride;
#pragma unroll
  for (int part = 0; part < Shape::parts; ++part) {
#pragma unroll
    for (int first = 0; first < Lines; first += Shape::threads / Shape::step_packs) {
      const int line = first + threadIdx.x / Shape::step_packs;
      copy_async<pack_bytes>(&to[part][line][place],
                             planes + part * from.plane_stride + (first_line + line) * from.pitch + k,
                             first_line + line < from.lines && k < from.k);
    }
  }
}

/// Adds a step of the warp's lines, from `a` and `b` on.
template <class Item, int Pitch, int Down, int Across>
__device__ void multiply_panels(float (&sums)[Down][Across][4], const uint4 (*a)[Pitch], const uint4 (*b)[Pitch]) {
#pragma unroll
  for (int first = 0; first < Pitch - 1; first += 2) {
    unsigned right[Across / 2][4];
#pragma unroll
    for (int pair = 0; pair < Across / 2; ++pair) {
      load_matrices(right[pair], &b[16 * pair + lane_index() % 16][first + lane_index() / 16]);
    }
#pragma unroll
    for (int down = 0; down < Down; ++down) {
      unsigned left[4];
      load_matrices(left, &a[16 * down + lane_index() % 16][first + lane_index() / 16]);
#pragma unroll
      for (int across = 0; across < Across; ++across) {
        mma<Item>(sums[down][across], left, right[across / 2][across % 2], right[across / 2][across % 2 + 2]);
      }
    }
  }
}

template <class Item, class Shape>
__global__ void __launch_bounds__(Shape::threads)
    multiply_narrow_tiles(operands from, tiling tiles, output out, split_state split) {
  constexpr int down = Shape::rows / 2 / 16;
  constexpr int across = Shape::columns / 2 / 8;
  auto* const stages = dynamic_shared<typename Shape::stage>();
  const tile_place place = tiles.place(blockIdx.x);
  const int row = warp_index() % 2 * (Shape::rows / 2);
  const int column = warp_index() / 2 * (Shape::columns / 2);
  const bool has_work = place.row + row < out.m && place.column + column < out.n;

  float sums[down][across][4] = {};
  // The first steps only fill the ring.
#pragma unroll 1
  for (int step = 1 - Shape::stages, filling = 0; step < place.steps; ++step) {
    if (step >= 0) {
      wait_for_copy_groups<Shape::stages - 2>();
      __syncthreads();  // This step's stage has arrived, and the last step's has been read.
    }
    if (const int ahead = step + Shape::stages - 1; ahead < place.steps) {
      load_narrow_panel<Item, Shape, Shape::rows>(stages[filling].a, from.a, place.batch, place.row,
                                                  place.first_step + ahead);
      load_narrow_panel<Item, Shape, Shape::columns>(stages[filling].b, from.b, place.batch, place.column,
                                                     place.first_step + ahead);
    }
    close_copy_group();
    filling = filling + 1 == Shape::stages ? 0 : filling + 1;
    if (step < 0 || !has_work) continue;
    const auto& stage = stages[filling];
    if constexpr (Shape::parts == 1) {
      multiply_panels<Item>(sums, stage.a[0] + row, stage.b[0] + column);
    } else {
      // Tensor cores round towards zero, so they make only the sum of one step.
      float highs[down][across][4] = {};
      float lows[down][across][4] = {};
      multiply_panels<Item>(highs, stage.a[0] + row, stage.b[0] + column);
      multiply_panels<Item>(lows, stage.a[0] + row, stage.b[1] + column);
      multiply_panels<Item>(lows, stage.a[1] + row, stage.b[0] + column);
#pragma unroll
      for (int index = 0; index < down * across * 4; ++index) {
        const auto item = [&](auto& of) -> float& { return of[index / 4 / across][index / 4 % across][index % 4]; };
        item(sums) += fmaf(item(lows), 1 / low_part_scale, item(highs));
      }
    }
  }

  __syncthreads();  // The stages have been read, so patches can take their place.
#pragma unroll
  for (int strip = 0; strip < down; ++strip) {
    put_fragments<Item, Shape::parts == 2>(sums[strip], dynamic_shared<patch>()[warp_index()], out, split,
                                           place.out_batch, place.row + row + 16 * strip, place.column + column);
  }
}

template <class Item, class Shape>
void launch_narrow_tiles(const call& run, const operands& from, const tiling& tiles, const output& out,
                         const split_state& split = {}) {
  launch(run, multiply_narrow_tiles<Item, Shape>,
         {tiles.count(), Shape::threads, static_cast<int>(Shape::stages * sizeof(typename Shape::stage))}, from, tiles,
         out, split);
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
