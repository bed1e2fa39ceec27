// Tensor cores: one instruction, made by a whole warp, multiplies 16 × 16 items of 16 bits by 16 × 8 and adds the
// result to sums in f32. f32 operands go through it as TF32, with 11 of their 24 bits, and half as many at a time.
// The tiles and the copies are those of warp_tiles.cu. Operands still pass through registers on their way from shared
// memory, and the threads still work out every address to copy. wgmma.cu hands both jobs to the hardware.
#include <lanewise/detail/mma.cuh>
#include <lanewise/detail/pack.cuh>

#include "patterns/matmul/tile_walk.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

constexpr int side = 128;
constexpr int warp_rows = 64;
constexpr int warp_columns = 32;
constexpr int threads = (side / warp_rows) * (side / warp_columns) * warp_size;

template <class T>
struct tiles {
  static constexpr int per_pack = pack<T>::count;
  static constexpr int step = 2 * per_pack;  ///< How far one instruction goes along k.
  static constexpr int depth = 2 * step;

  // The padding puts the rows that are read together in different banks.
  alignas(16) T a[side][depth + per_pack];
  alignas(16) T b[depth][side + 8];
};

/// Sixteen bytes at a time where the rows are made of whole, aligned packs. Otherwise an item at a time, at once.
template <int Columns, class T, int Rows, int Pitch>
__device__ void start_copy(T (&tile)[Rows][Pitch], const matrix<const T>& source) {
  constexpr int per_pack = pack<T>::count;
  if (source.column_stride == 1 && pack<T>::aligned(source.data) && source.row_stride % per_pack == 0 &&
      source.columns % per_pack == 0) {
    walk_rows<Rows, Columns, threads, per_pack>(source, [&](int row, int column, const T* address, bool present) {
      copy_async<pack_bytes>(&tile[row][column], address, present);
    });
  } else {
    load_tile<Columns, threads>(tile, source);
  }
}

/// This lane's words of the 16 rows of a from `row` on, for one step. detail/mma.cuh says which those are.
template <class T>
__device__ void read_a(unsigned (&words)[4], const tiles<T>& from, int row, int k) {
  load_matrices(words, &from.a[row + lane_index() % 16][k + lane_index() / 16 * tiles<T>::per_pack]);
  if constexpr (std::is_same_v<T, float>) {
    for (unsigned& word : words) word = round_to_tf32(bit_copy<float>(word));
  }
}

/// The same for 16 columns of b: two words for the first 8, and two for the rest.
template <class T>
__device__ void read_b(unsigned (&words)[4], const tiles<T>& from, int k, int column) {
  const int lane = lane_index();
  if constexpr (std::is_same_v<T, float>) {  // load_matrices transposes only items of 16 bits.
    for (int word = 0; word < 4; ++word) {
      words[word] = round_to_tf32(from.b[k + word % 2 * 4 + lane % 4][column + word / 2 * 8 + lane / 4]);
    }
  } else {
    load_matrices<true>(words, &from.b[k + lane % 16][column + lane / 16 * 8]);
  }
}

template <class In, class Out>
__global__ void __launch_bounds__(threads, 2) multiply_on_tensor_cores(tiled_products<In, Out> all) {
  constexpr int depth = tiles<In>::depth;
  __shared__ tiles<In> sets[2];
  const product<In, Out> mine = all.of_this_block();
  const auto start_copies = [&](int set, std::int64_t first) {
    start_copy<depth>(sets[set].a, mine.a.from(0, first));
    start_copy<side>(sets[set].b, mine.b.from(first, 0));
    close_copy_group();
  };
  const int row = warp_index() / (side / warp_columns) * warp_rows;
  const int column = warp_index() % (side / warp_columns) * warp_columns;

  float sums[warp_rows / 16][warp_columns / 8][4] = {};
  if (mine.a.columns > 0) start_copies(0, 0);
  int set = 0;
  for (std::int64_t first = 0; first < mine.a.columns; first += depth, set ^= 1) {
    wait_for_copy_groups<0>();
    __syncthreads();  // Everyone's copies to this set have landed, and everyone has finished with the other.
    if (first + depth < mine.a.columns) start_copies(set ^ 1, first + depth);
    if (!mine.c.has(row, column)) continue;  // The whole warp is past the edge.
#pragma unroll
    for (int k = 0; k < depth; k += tiles<In>::step) {
      unsigned from_b[warp_columns / 16][4];
      for (int j = 0; j < warp_columns / 16; ++j) read_b(from_b[j], sets[set], k, column + 16 * j);
#pragma unroll
      for (int i = 0; i < warp_rows / 16; ++i) {
        unsigned from_a[4];
        read_a(from_a, sets[set], row + 16 * i, k);
#pragma unroll
        for (int j = 0; j < warp_columns / 8; ++j) {
          detail::mma<In>(sums[i][j], from_a, from_b[j / 2][j % 2 * 2], from_b[j / 2][j % 2 * 2 + 1]);
        }
      }
    }
  }
#pragma unroll
  for (int i = 0; i < warp_rows / 16; ++i) {
#pragma unroll
    for (int j = 0; j < warp_columns / 8; ++j) {
#pragma unroll
      for (int sum = 0; sum < 4; ++sum) {
        mine.write(row + 16 * i + sum / 2 * 8 + lane_index() / 4, column + 8 * j + lane_index() % 4 * 2 + sum % 2,
                   sums[i][j][sum]);
      }
    }
  }
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  // TF32 keeps all that f16 or bf16 would.
  const bool may_round = job.kept != precision::full && job.kept != precision::split;
  return unmet(job, {job, side, side},
               requirement{job.in_type == dtype::f16 || job.in_type == dtype::bf16 || may_round,
                           "it takes f16 and bf16, and f32 with a precision of tf32, bf16 or f16"});
}

template <class In>
void solve_for(call& run, const problem& job) {
  const tile_grid grid(job, side, side);
  if (job.out_type == dtype::f32)
    return launch(run, multiply_on_tensor_cores<In, float>, {grid.blocks, threads}, {job, grid});
  launch(run, multiply_on_tensor_cores<In, In>, {grid.blocks, threads}, {job, grid});
}

void solve(call& run, const problem& job) {
  if (job.in_type == dtype::f16) return solve_for<half>(run, job);
  if (job.in_type == dtype::bf16) return solve_for<bfloat16>(run, job);
  solve_for<float>(run, job);
}

}  // namespace

extern const variant<problem> mma{.name = "mma",
                                  .idea = "Tensor cores: one instruction of a warp multiplies two small matrices.",
                                  .improves_on = "warp_tiles",
                                  .declines = declines,
                                  .run = solve};

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
