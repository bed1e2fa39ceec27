// The marching kernel. A block marches a tile through the slices of the grid. They arrive in shared memory a few turns
// ahead of their use, and pass through one level for each step, in registers. So a pass over memory makes several
// steps.
#pragma once

#include "patterns/stencil/tuned/neighbours.cuh"
#include "patterns/stencil/tuned/transfers.cuh"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

/// A bit for each of a thread's cells that is within the radius of an edge of its slice.
template <class Tile>
__device__ unsigned kept_cells(const place<Tile>& at) {
  unsigned kept = 0;
#pragma unroll 1
  for (int cell = 0; cell < Tile::rows * Tile::columns; ++cell) {
    const bool by_row = Tile::dimensions == 3 && at.y.keeps(at.row + cell / Tile::columns, Tile::radius);
    if (by_row || at.x.keeps(at.column + cell % Tile::columns, Tile::radius)) kept |= flag(cell);
  }
  return kept;
}

template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::resident) march_tiles(const march<typename Tile::sweep> pass) {
  using T = typename Tile::item;
  constexpr int radius = Tile::radius, levels = Tile::levels;
  T* const stages = dynamic_shared<T>();
  T* const rims = stages + Tile::stages * Tile::stage_items;
  T* const spare = rims + Tile::rim_items;

  // Turn t reads slice `start + t`, and writes the slice that is `lag` before it.
  const std::int64_t first = std::int64_t{blockIdx.x / pass.tiles_across / pass.tiles_down} * pass.stretch;
  const int lead = static_cast<int>(smaller<std::int64_t>(first, Tile::lag));
  const std::int64_t start = first - lead;
  const int turns = lead + static_cast<int>(smaller<std::int64_t>(pass.stretch, pass.depth - first)) + Tile::lag;
  const int slices_left = static_cast<int>(smaller<std::int64_t>(pass.depth - start, turns + radius));

  const place<Tile> at(pass);
  tile_reader<Tile> reader(pass.in, pass.packed_in, at, start);
  tile_writer<Tile> writer(pass.out, pass.packed_out, at, first);
  if (Tile::rim_items > 0 || !reader.fills_stage()) {
#pragma unroll 1
    for (int item = threadIdx.x * Tile::columns; item < spare - stages; item += Tile::threads * Tile::columns) {
      pack<T>{}.store(stages + item);
    }
    __syncthreads();  // What is read but never written is zero, and no copy lands before the zeros do.
  }

  const auto request = [&](int turn, int stage) {
    if (turn < turns) reader.start_copy(stages + stage * Tile::stage_items);
    if (turn < slices_left - 1) reader.advance();  // Past the grid's end, any slice will do.
    close_copy_group();
  };
#pragma unroll 1
  for (int turn = 0; turn < Tile::stages - 1; ++turn) request(turn, turn);

  // Bit b is for the slice that was read b turns ago. Levels past the last step keep every slice.
  unsigned kept_slices = 0;
  const int kept_at_start = static_cast<int>(larger<std::int64_t>(radius - start, 0));
  const unsigned idle_levels = ~1U << pass.steps * radius;
  const unsigned kept_in_slice = kept_cells(at);
  const auto kept_by = [&](int step) {
    return (kept_slices | idle_levels) & 1U << (step + 1) * radius ? ~0U : kept_in_slice;
  };

  level<Tile> pipeline[levels];
  patch<Tile> waiting[levels] = {};  // What each later level took in last turn, when its neighbours were not yet known.
  int stage = 0, free_stage = Tile::stages - 1;
  // Two turns swap the roles of registers, and need not move them.
#pragma unroll(levels > 1 ? 2 : 1)
  for (int turn = 0; turn < turns; ++turn) {
    wait_for_copy_groups<Tile::stages - 2>();
    __syncthreads();  // This turn's slice and last turn's rims are there, and nobody still reads last turn's slice.
    request(turn + Tile::stages - 1, free_stage);
    kept_slices = kept_slices << 1 | (turn < kept_at_start || turn >= slices_left - radius);

    const window<Tile> read = window_from_stage(stages + stage * Tile::stage_items, at);
    patch<Tile> cells = pipeline[0].finish_oldest(read.middle(), pass.weights, kept_by(0));
    pipeline[0].begin(read, pass.weights);
#pragma unroll
    for (int step = 1; step < levels; ++step) {
      const auto rims_of = [&](int parity) {
        return rims + (2 * (step - 1) + parity) * Tile::teams * Tile::team_rim_items;
      };
      pipeline[step].begin(window_from_threads(rims_of(~turn & 1), waiting[step], at), pass.weights);
      waiting[step] = cells;
      publish_rim(rims_of(turn & 1), cells, at);
      cells = pipeline[step].finish_oldest(cells, pass.weights, kept_by(step));
    }
    if (turn >= lead + Tile::lag) writer.write(cells, spare);
    free_stage = stage;
    stage = stage == Tile::stages - 1 ? 0 : stage + 1;
  }
}

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
