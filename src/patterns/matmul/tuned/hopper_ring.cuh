// What Hopper's tuned kernels share. Blocks stay, and take tile after tile. In each, one thread keeps the TMA filling a
// ring of stages, and the other warpgroups multiply from it, so the next tile's operands arrive while the last one's
// sums leave. The blocks of a cluster lie one below another and share their loads of b.
#pragma once

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/hopper_instructions.cuh"
#include "patterns/matmul/tuned/hopper.cuh"
#include "patterns/matmul/tuned/patches.cuh"
#include "patterns/matmul/tuned/tiling.cuh"

namespace lanewise::patterns::matmul::hopper {

/// `Groups` warpgroups multiply. The times are as in tile_cost. `Parts` is 2 for split precision.
template <int Rows, int Columns, int Groups, int Cluster, int Stages, int StepNanoseconds, int EndNanoseconds,
          int Parts = 1>
struct shape {
  static constexpr int groups = Groups;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int cluster = Cluster;
  static constexpr int stages = Stages;
  static constexpr int parts = Parts;
  static constexpr int warps = 4 * Groups;
  static constexpr int threads = (Groups + 1) * warpgroup_threads;

  struct stage {
    box a[Parts][Rows / box::rows];
    box b[Parts][Columns / box::rows];
  };

  struct memory {
    stage ring[Stages];
    patch leaving[warps][2];
    phase_barrier filled[Stages];
    phase_barrier emptied[Stages];
  };

  static constexpr int shared_bytes = sizeof(memory) + swizzle_bytes;

  static tile_cost cost(int item_bytes) {
    return {rows * Cluster, Columns, row_bytes / item_bytes, StepNanoseconds, EndNanoseconds, 1, Cluster};
  }
};

struct mapped_operand {
  CUtensorMap map;
  bool dense_in_k;
  int planes_per_batch;
  int box_bytes;
};

struct arguments {
  mapped_operand a;
  mapped_operand b;
  CUtensorMap c;
  bool c_is_mapped;
  tiling tiles;
  output out;
  split_state split;
};

template <int Stages>
struct ring_place {
  int stage = 0;
  int parity = 0;

  __device__ void advance() {
    if (++stage < Stages) return;
    stage = 0;
    parity ^= 1;
  }
};

template <class Shape, class Visit>
__device__ void for_each_tile(const tiling& tiles, Visit visit) {
  const auto count = static_cast<unsigned>(tiles.count());
  for (unsigned index = blockIdx.x / Shape::cluster; index < count; index += gridDim.x / Shape::cluster) {
    tile_place place = tiles.place(index);
    place.row += blockIdx.x % Shape::cluster * Shape::rows;
    visit(place);
  }
}

template <class Item, class Shape>
__device__ void load_tiles(const arguments& given, typename Shape::memory& shared) {
  constexpr int row_items = row_bytes / sizeof(Item);
  const int stage_bytes =
      Shape::parts * (Shape::rows / box::rows * given.a.box_bytes + Shape::columns / box::rows * given.b.box_bytes);
  ring_place<Shape::stages> at;
  for_each_tile<Shape>(given.tiles, [&](const tile_place& place) {
    for (int step = 0; step < place.steps; ++step, at.advance()) {
      const int k = static_cast<int>(place.first_step + step) * row_items;
      auto& stage = shared.ring[at.stage];
      const auto load = [&]<int Blocks>(box& to, const mapped_operand& from, int line, int part) {
        const int plane = static_cast<int>(place.batch) * from.planes_per_batch + part;
        if (from.dense_in_k) return load_box<Blocks>(&to, from.map, k, line, plane, shared.filled[at.stage]);
        // A row holds fewer than 64 lines of a wider type, so these come as squares, one below another.
#pragma unroll
        for (int first = 0; first < box::rows; first += row_items) {
          load_box<Blocks>(to.bytes[first], from.map, line + first, k, plane, shared.filled[at.stage]);
        }
      };
      shared.emptied[at.stage].wait(at.parity ^ 1);
      shared.filled[at.stage].arrive_and_expect(stage_bytes);
#pragma unroll
      for (int part = 0; part < Shape::parts; ++part) {
#pragma unroll
        for (int index = 0; index < Shape::rows / box::rows; ++index) {
          load.template operator()<1>(stage.a[part][index], given.a, place.row + index * box::rows, part);
        }
        for (int index = blockIdx.x % Shape::cluster; index < Shape::columns / box::rows; index += Shape::cluster) {
          load.template operator()<Shape::cluster>(stage.b[part][index], given.b, place.column + index * box::rows,
                                                   part);
        }
      }
    }
  });
  // A block must outlive the other blocks' arrivals at its barriers.
  for (int stage = 0; Shape::cluster > 1 && stage < Shape::stages; ++stage, at.advance()) {
    shared.emptied[at.stage].wait(at.parity ^ 1);
  }
}

/// Tells each block that loads into this stage that this warp has read it.
template <class Shape>
__device__ void release(phase_barrier& emptied) {
  if constexpr (Shape::cluster == 1) {
    if (lane_index() == 0) emptied.arrive();
  } else if (lane_index() < Shape::cluster) {
    emptied.arrive_in(lane_index());
  }
}

/// Calls `use(a_dense_in_k, b_dense_in_k)` with each as a constant.
template <class Use>
__device__ void with_layouts(const arguments& given, Use use) {
  const auto with_b = [&](auto a_dense_in_k) {
    if (given.b.dense_in_k) return use(a_dense_in_k, std::true_type{});
    use(a_dense_in_k, std::false_type{});
  };
  if (given.a.dense_in_k) return with_b(std::true_type{});
  with_b(std::false_type{});
}

template <class Math, class Shape>
__device__ void run_block(const arguments& given) {
  auto& shared = swizzle_aligned_shared<typename Shape::memory>();
  const int warp = __shfl_sync(~0U, warp_index(), 0);  // So that the compiler knows it is the same in every lane.
  if (threadIdx.x == 0) {
    prefetch(given.a.map);
    prefetch(given.b.map);
    for (int stage = 0; stage < Shape::stages; ++stage) {
      shared.filled[stage].start(1);
      shared.emptied[stage].start(Shape::warps * Shape::cluster);
    }
  }
  if constexpr (Shape::cluster > 1) {
    sync_cluster();  // Every block's barriers are ready.
  } else {
    __syncthreads();  // The barriers are ready.
  }

  if (warp >= Shape::warps) {
    if constexpr (Shape::groups > 1) give_up_registers<40>();
    if (threadIdx.x == 32 * Shape::warps) load_tiles<typename Math::item, Shape>(given, shared);
  } else {
    if constexpr (Shape::groups > 1) take_registers<232>();
    Math::template multiply_tiles<Shape>(given, shared, warp);
  }
}

template <class Math, class Shape>
__global__ void __launch_bounds__(Shape::threads, 1) multiply_in_blocks(const __grid_constant__ arguments given) {
  run_block<Math, Shape>(given);
}

template <class Math, class Shape>
__global__ void __launch_bounds__(Shape::threads, 1) __cluster_dims__(Shape::cluster, 1, 1)
    multiply_in_clusters(const __grid_constant__ arguments given) {
  run_block<Math, Shape>(given);
}

inline mapped_operand map_operand(const operand& from, int item_bytes, bool to_tf32) {
  const tensor items{from.data,
                     item_bytes,
                     from.dense_in_k ? from.k : from.lines,
                     from.dense_in_k ? from.lines : from.k,
                     from.planes,
                     from.pitch,
                     from.plane_stride};
  // A thin operand fills only the top of a box. What the rest holds reaches only sums that are past the edge of c.
  const auto lines = static_cast<int>(smaller<std::int64_t>(from.lines, box::rows));
  return {describe(items, from.dense_in_k ? lines : row_bytes / item_bytes, to_tf32), from.dense_in_k,
          from.planes_per_batch, (from.dense_in_k ? lines : box::rows) * row_bytes};
}

/// The TMA writes c if it can: it reads nothing, and writes whole packs, even where one hangs over the edge.
inline void map_output(arguments& given) {
  const output& out = given.out;
  const tiling& tiles = given.tiles;
  const int out_bytes = out.type == dtype::f32 ? 4 : 2;
  const std::int64_t planes = tiles.batches * tiles.slices;
  const std::int64_t pitch = out.m == 1 ? round_up(out.n, pack_bytes) : out.c.row_stride;
  const std::int64_t plane_stride = planes == 1 ? out.m * pitch : out.c.batch_stride;
  const auto address = reinterpret_cast<std::uintptr_t>(out.c.data);
  given.c_is_mapped = out.beta == 0 && out.c.column_stride == 1 && pitch > 0 && plane_stride > 0 &&
                      (address | (out.n | pitch | plane_stride) * out_bytes) % pack_bytes == 0;
  if (given.c_is_mapped) {
    given.c = describe({out.c.data, out_bytes, out.n, out.m, planes, pitch, plane_stride}, patch_rows);
  }
}

template <class Math, class Shape>
void launch_tiles(const call& run, const operands& from, const tiling& tiles, const output& out,
                  const split_state& split = {}) {
  if (run.sizing()) return;  // The scratch has no address yet.
  constexpr int item_bytes = sizeof(typename Math::item);
  arguments given{map_operand(from.a, item_bytes, Math::is_tf32),
                  map_operand(from.b, item_bytes, Math::is_tf32),
                  {},
                  false,
                  tiles,
                  out,
                  split};
  if constexpr (Math::stores_patches && Shape::parts == 1) map_output(given);

  const std::int64_t clusters = smaller<std::int64_t>(tiles.count(), run.limits().processors / Shape::cluster);
  const launch_shape grid{clusters * Shape::cluster, Shape::threads, Shape::shared_bytes};
  if constexpr (Shape::cluster > 1) {
    launch(run, multiply_in_clusters<Math, Shape>, grid, given);
  } else {
    launch(run, multiply_in_blocks<Math, Shape>, grid, given);
  }
}

template <class Math, class Shapes>
void launch_quickest(call& run, const problem& job, const operands& from) {
  const auto cost = []<class Shape>(Shape) { return Shape::cost(sizeof(typename Math::item)); };
  with_quickest(Shapes{}, job, run.limits(), cost, [&]<class Shape>(Shape, const tiling& tiles) {
    into_c(run, job, tiles.slices, [&](const output& out) { launch_tiles<Math, Shape>(run, from, tiles, out); });
  });
}

}  // namespace lanewise::patterns::matmul::hopper
