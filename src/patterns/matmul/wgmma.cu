// Hopper's wgmma with the TMA: one thread asks the copy engine for whole tiles, and four warps multiply straight from
// shared memory. No thread computes an address or holds an operand, which is where mma.cu spends most instructions.
// The tensor cores still idle while a block starts and while it writes c: tuned/hopper_ring.cuh overlaps those.
#include <cstdint>

#include "patterns/matmul/hopper_instructions.cuh"
#include "patterns/matmul/tuned/output.cuh"
#include "patterns/matmul/tuned/repack.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

using namespace hopper;

constexpr int tile_side = 2 * box::rows;
constexpr int stages = 3;

struct stage {
  box a[2];  // Each is 64 rows of a, by 128 bytes of k.
  box b[2];  // Each is 64 columns of b, by the same.
};

struct shared_memory {
  stage ring[stages];
  phase_barrier filled[stages];
};

/// An operand as the copy engine knows it: a plane for each batch, with a row for each row of a or column of b.
struct source {
  CUtensorMap map;
  int planes_per_batch;
};

template <class Item>
__global__ void __launch_bounds__(2 * warpgroup_threads)
    multiply_in_warpgroups(const __grid_constant__ source a, const __grid_constant__ source b, int k, output out) {
  constexpr int tile_depth = row_bytes / sizeof(Item);
  auto& shared = swizzle_aligned_shared<shared_memory>();
  const int down = divide_up(static_cast<int>(out.m), tile_side);
  const int across = divide_up(static_cast<int>(out.n), tile_side);
  const int batch = blockIdx.x / across / down;
  const int top = blockIdx.x / across % down * tile_side;
  const int left = blockIdx.x % across * tile_side;
  const int steps = divide_up(k, tile_depth);

  // The engine fills whatever lies past an edge with zeros.
  const auto request = [&](int step) {
    if (threadIdx.x != 0 || step >= steps) return;
    stage& to = shared.ring[step % stages];
    phase_barrier& filled = shared.filled[step % stages];
    filled.arrive_and_expect(sizeof(stage));
    for (int part = 0; part < 2; ++part) {
      load_box(&to.a[part], a.map, step * tile_depth, top + part * box::rows, batch * a.planes_per_batch, filled);
      load_box(&to.b[part], b.map, step * tile_depth, left + part * box::rows, batch * b.planes_per_batch, filled);
    }
  };
  if (threadIdx.x == 0) {
    for (phase_barrier& filled : shared.filled) filled.start(1);
  }
  __syncthreads();  // The barriers are ready.
  for (int step = 0; step < stages; ++step) request(step);

  // Each of the two warpgroups has 64 rows of the tile.
  float sums[tile_side / 8][4] = {};
  for (int step = 0; step < steps; ++step) {
    const stage& from = shared.ring[step % stages];
    shared.filled[step % stages].wait(step / stages % 2);
    open_product_group();
    multiply_boxes<Item, true, true>(sums, &from.a[threadIdx.x / warpgroup_threads], from.b, true);
    close_product_group();
    wait_for_products<0>();
    __syncthreads();  // Both warpgroups have read the stage.
    request(step + stages);
  }
  settle(sums);

  // A warp has 16 rows. Of each 8 columns, a lane has two neighbours in each of two rows.
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int index = 0; index < tile_side / 4; ++index) {
    const int row = top + threadIdx.x / 32 * 16 + lane / 4 + index % 2 * 8;
    const int column = left + index / 2 * 8 + lane % 4 * 2;
    const float pair[] = {sums[index / 2][index % 2 * 2], sums[index / 2][index % 2 * 2 + 1]};
    if (sizeof(Item) == 4 || out.type == dtype::f32) {
      out.put<float>(batch, row, column, pair);
    } else {
      out.put<Item>(batch, row, column, pair);
    }
  }
}

std::int64_t tiles_in(const problem& job) {
  return job.batches * divide_up(job.m, tile_side) * divide_up(job.n, tile_side);
}

const char* declines(const device_limits& limits, const problem& job) {
  if (!limits.features.has_wgmma) return "it takes a Hopper GPU, and a build for sm_90";
  if (!is_narrow_float(narrow_type(job)) && job.kept != precision::tf32) {
    return "it takes f16 and bf16, and f32 with a precision of tf32, bf16 or f16";
  }
  const bool fits = larger(larger(job.m, job.n), larger(job.k, tiles_in(job))) < 1 << 30;
  return fits ? nullptr : "it takes fewer than 2^30 rows, columns and tiles";
}

template <class Item>
void solve_for(call& run, const problem& job) {
  // The engine needs rows that start on 16-byte boundaries, and this kernel wants them to run along k. An operand that
  // does not lie so is copied first.
  const operands from = prepare_operands(run, job, dtype_of<Item>, dense_axis::k);
  if (run.sizing()) return;
  const auto source_of = [](const operand& of) {
    const tensor items{of.data, sizeof(Item), of.k, of.lines, of.planes, of.pitch, of.plane_stride};
    return source{describe(items, box::rows, sizeof(Item) == 4), of.planes_per_batch};
  };
  launch(run, multiply_in_warpgroups<Item>,
         {tiles_in(job), 2 * warpgroup_threads, sizeof(shared_memory) + swizzle_bytes}, source_of(from.a),
         source_of(from.b), job.k, output::of(job));
}

void solve(call& run, const problem& job) {
  if (job.k == 0) return add_slices(run, job, {}, 0);  // Only beta c is left, and the engine takes no empty matrix.
  if (narrow_type(job) == dtype::f16) return solve_for<half>(run, job);
  if (narrow_type(job) == dtype::bf16) return solve_for<bfloat16>(run, job);
  solve_for<float>(run, job);
}

}  // namespace

extern const variant<problem> wgmma{
    .name = "wgmma",
    .idea = "Hopper: a copy engine loads whole tiles, and four warps multiply them from shared memory.",
    .improves_on = "mma",
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
