// The tuned kernel for f32 and f64 on Hopper: warps load from the ring into registers, widen f32 to f64, and multiply
// on the f64 tensor cores. These are as fast as the f32 cores at their peak, and far easier to keep there.
#include <lanewise/detail/mma.cuh>
#include <lanewise/detail/staging.cuh>

#include "patterns/matmul/tuned/hopper_ring.cuh"

namespace lanewise::patterns::matmul::hopper {
namespace {

/// A step of f32 is twice as deep as one of f64. It takes two warps to keep each tensor core busy.
template <class T>
using wide_shapes =
    shapes<shape<128, 128, 2, 1, 6, 8600 / sizeof(T), 2500>, shape<64, 128, 2, 1, 8, 4600 / sizeof(T), 1500>,
           shape<128, 64, 2, 1, 8, 4600 / sizeof(T), 1500>>;

/// A lane's share of `Lines` lines for one `mma`, with neighbouring values of k in `first` and `second`. Any line may
/// go to any lane, so each layout shares them out to suit the banks.
template <class T, bool DenseInK, int Lines>
struct lane_lines {
  static constexpr int count = Lines / 8;
  static constexpr int per_pack = pack_bytes / sizeof(T);

  double first[count];
  double second[count];

  /// Which line the lanes of `group` have at `index`.
  __device__ static int line(int group, int index) {
    if (!DenseInK) return (index / per_pack * 8 + group) * per_pack + index % per_pack;
    return 8 * index + ((group & 1) << 2 | (group & 2) | group >> 2);
  }

  /// `rows` is the part of a box that has the lines. `from_k` is a multiple of 8.
  __device__ lane_lines(const unsigned char (*rows)[row_bytes], int from_k) {
    const int group = lane_index() / 4;
    const int k = lane_index() % 4 * 2;
    if constexpr (DenseInK) {
      const int row = line(group, 0);
#pragma unroll
      for (int index = 0; index < count; ++index) {
        const unsigned char* at = &rows[row + 8 * index][(from_k + k) * sizeof(T) ^ row * pack_bytes];
        const auto pair = pack<T, 2>::load(reinterpret_cast<const T*>(at)).unpack();
        first[index] = pair.items[0];
        second[index] = pair.items[1];
      }
    } else {
#pragma unroll
      for (int index = 0; index < count; index += per_pack) {
#pragma unroll
        for (int next = 0; next < 2; ++next) {
          const unsigned char* at =
              &rows[index / per_pack * (row_bytes / sizeof(T)) + from_k + k + next][(group ^ (k + next)) * pack_bytes];
          const auto some = pack<T>::load(reinterpret_cast<const T*>(at)).unpack();
#pragma unroll
          for (int item = 0; item < per_pack; ++item) (next == 0 ? first : second)[index + item] = some.items[item];
        }
      }
    }
  }
};

/// The tensor cores make c's transpose, with b on the left. Row-major operands then load into the very registers that
/// the instruction wants, and neighbouring lanes hold neighbours in a row of c.
template <class T, class Shape, bool ADenseInK, bool BDenseInK>
__device__ void multiply_tile(const output& out, const tile_place& place, typename Shape::memory& shared, int warp,
                              ring_place<Shape::stages>& at) {
  constexpr int depth = row_bytes / sizeof(T);
  constexpr int warp_rows = 32;
  constexpr int warps_across = Shape::warps * warp_rows / Shape::rows;
  constexpr int warp_columns = Shape::columns / warps_across;
  using rows = lane_lines<T, ADenseInK, warp_rows>;
  using columns = lane_lines<T, BDenseInK, warp_columns>;
  // A thin tile's work is in the first four warps, which have a tensor core each.
  const bool down_first = Shape::rows > Shape::columns;
  const int row = (down_first ? warp % (Shape::warps / warps_across) : warp / warps_across) * warp_rows;
  const int column = (down_first ? warp / (Shape::warps / warps_across) : warp % warps_across) * warp_columns;
  const bool has_work = place.row + row < out.m && place.column + column < out.n;

  double sums[columns::count / 2][rows::count][4] = {};
#pragma unroll 1
  for (int step = 0; step < place.steps; ++step, at.advance()) {
    const auto& stage = shared.ring[at.stage];
    shared.filled[at.stage].wait(at.parity);
    if (has_work) {
#pragma unroll
      for (int k = 0; k < depth; k += 8) {
        const rows a(stage.a[0][row / box::rows].bytes + row % box::rows, k);
        const columns b(stage.b[0][column / box::rows].bytes + column % box::rows, k);
#pragma unroll
        for (int across = 0; across < columns::count; across += 2) {
          const double left[4] = {b.first[across], b.first[across + 1], b.second[across], b.second[across + 1]};
#pragma unroll
          for (int down = 0; down < rows::count; ++down)
            mma(sums[across / 2][down], left, a.first[down], a.second[down]);
        }
      }
    }
    fence_for_bulk_store();  // Or the TMA's next write to the stage could pass these reads.
    __syncwarp();            // Every lane has read the stage.
    release<Shape>(shared.emptied[at.stage]);
  }
  if (!has_work) return;

  constexpr int together = BDenseInK ? 1 : columns::per_pack;
#pragma unroll
  for (int down = 0; down < 2 * rows::count; ++down) {
    const std::int64_t c_row = place.row + row + rows::line(lane_index() % 4 * 2 + down % 2, down / 2);
#pragma unroll
    for (int first = 0; first < columns::count; first += together) {
      double neighbours[together];
#pragma unroll
      for (int across = first; across < first + together; ++across) {
        neighbours[across - first] = sums[across / 2][down / 2][across % 2 * 2 + down % 2];
      }
      out.put<T>(place.out_batch, c_row, place.column + column + columns::line(lane_index() / 4, first), neighbours);
    }
  }
}

template <class T>
struct wide_math {
  using item = T;
  static constexpr bool is_tf32 = false;
  static constexpr bool stores_patches = false;

  template <class Shape>
  __device__ static void multiply_tiles(const arguments& given, typename Shape::memory& shared, int warp) {
    with_layouts(given, [&](auto a_dense_in_k, auto b_dense_in_k) {
      ring_place<Shape::stages> at;
      for_each_tile<Shape>(given.tiles, [&](const tile_place& place) {
        multiply_tile<T, Shape, decltype(a_dense_in_k)::value, decltype(b_dense_in_k)::value>(given.out, place, shared,
                                                                                              warp, at);
      });
    });
  }
};

}  // namespace

template <class T>
void multiply_wide(call& run, const problem& job, const operands& from) {
  launch_quickest<wide_math<T>, wide_shapes<T>>(run, job, from);
}

template void multiply_wide<float>(call&, const problem&, const operands&);
template void multiply_wide<double>(call&, const problem&, const operands&);

}  // namespace lanewise::patterns::matmul::hopper
