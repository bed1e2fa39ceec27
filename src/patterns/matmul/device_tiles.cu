// The tile's size is chosen at run time, from the device's limits, and the tiles lie in dynamic shared memory. A block
// is as large a square as lets two share a multiprocessor, so that one computes while the other waits at a barrier.
// Spare shared memory makes the tiles deeper along k, so that there are fewer barriers. That fits it to any GPU, but it
// is no faster than tiled.cu: both make two reads of shared memory for each multiply-add, and here the compiler knows
// fewer constants. Both also load along rows, which scatters a warp's loads if an operand is column-major.
// corner_turning.cu mends that.
#include "patterns/matmul/teaching.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

/// The tile of a is side × depth, and that of b is depth × side. Knowing that the depth is a multiple of 4, the
/// compiler reads four items of a at once.
template <class T>
__global__ void __launch_bounds__(most_threads) multiply_sized_tiles(tiled_products<T> all, int side, int fours) {
  const int depth = 4 * fours;
  T* a_tile = dynamic_shared<T>();
  T* b_tile = a_tile + side * depth;
  const product<T> mine = all.of_this_block();
  const int row = threadIdx.x / side;
  const int column = threadIdx.x % side;

  T sum = 0;
  for (std::int64_t first = 0; first < mine.a.columns; first += depth) {
#pragma unroll 4
    for (int k = column; k < depth; k += side) {
      a_tile[row * depth + k] = mine.a.has(row, first + k) ? mine.a(row, first + k) : 0;
    }
#pragma unroll 4
    for (int k = row; k < depth; k += side) {
      b_tile[k * side + column] = mine.b.has(first + k, column) ? mine.b(first + k, column) : 0;
    }
    __syncthreads();  // Both tiles are loaded.
#pragma unroll 8
    for (int four = 0; four < fours; ++four) {
      for (int k = 0; k < 4; ++k) sum += a_tile[4 * (row * fours + four) + k] * b_tile[(4 * four + k) * side + column];
    }
    __syncthreads();  // Everyone has read the tiles before anyone loads the next.
  }
  mine.write(row, column, sum);
}

int side_for(const device_limits& limits, const problem& job) {
  int side = 32;
  while (side > 8 && 2 * side * side > limits.threads_per_processor) side /= 2;
  return tile_or(job.rung, side);
}

const char* declines(const device_limits& limits, const problem& job) {
  const int side = side_for(limits, job);
  return unmet(job, {job, side, side}, takes_f32_or_f64(job), requirement{side <= 32, "it takes a tile of 1 to 32"});
}

void solve(call& run, const problem& job) {
  const int side = side_for(run.limits(), job);
  const tile_grid grid(job, side, side);
  with_f32_or_f64(job, [&]<class T>(T) {
    const int resident_blocks = larger(run.limits().threads_per_processor / (side * side), 1);
    const int bytes_per_four = bytes_of<T>(2 * side * 4);
    const int fitting = power_of_two_below(dynamic_shared_limit(run) / resident_blocks / bytes_per_four);
    const auto fours = static_cast<int>(clamped<std::int64_t>(divide_up(job.k, 4), 1, fitting));
    launch(run, multiply_sized_tiles<T>, {grid.blocks, side * side, fours * bytes_per_four}, {job, grid}, side, fours);
  });
}

}  // namespace

extern const variant<problem> device_tiles{.name = "device_tiles",
                                           .idea = "The tiles' size is chosen at run time, from the device's limits.",
                                           .improves_on = "tiled",
                                           .takes_tile = true,
                                           .declines = declines,
                                           .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
