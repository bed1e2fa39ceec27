// The tuned kernel for f32 and f64. Operands of any strides and alignment go item by item, with asynchronous copies,
// into a ring of stages in shared memory. Where f64 tensor cores are fast they do the f32 products too: that takes far
// fewer instructions than fused multiply-adds, and loses nothing.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/mma.cuh>
#include <lanewise/detail/pack.cuh>

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/tuned/output.cuh"
#include "patterns/matmul/tuned/split.cuh"
#include "patterns/matmul/tuned/tiling.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

/// A block has `Down` × `Across` warps on different parts of its tile, and `Deep` on each part, sharing out k.
/// `Depth` is the bytes of k in a step.
template <int Down, int Across, int Deep, int WarpRows, int Depth, int Stages, int Resident>
struct wide_shape {
  static constexpr int down = Down;
  static constexpr int across = Across;
  static constexpr int deep = Deep;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = 32;
  static constexpr int rows = Down * warp_rows;
  static constexpr int columns = Across * warp_columns;
  static constexpr int threads = 32 * Down * Across * Deep;
  static constexpr int stages = Stages;
  static constexpr int resident = Resident;

  LANEWISE_HOST_DEVICE static constexpr int depth(int item_bytes) { return larger(Depth / item_bytes, 8 * Deep); }
};

/// `Lines` rows of a, or columns of b, for one step. Each k has a row in shared memory, padded by a pack.
template <class T, int Lines, int Depth>
struct wide_panel {
  alignas(pack_bytes) T items[Depth][Lines + pack_bytes / sizeof(T)];
};

/// One thread's share of the copies that fill an operand's panels. Neighbouring lanes read along the denser axis.
template <class T, int Lines, int Depth, int Threads>
class panel_loader {
 public:
  /// `from` is lines × k.
  __device__ panel_loader(const matrices<const T>& from, std::int64_t batch, std::int64_t first_line,
                          std::int64_t lines, std::int64_t first_k, std::int64_t k)
      : line_stride_(from.row_stride), k_stride_(from.column_stride) {
    const bool packable = line_stride_ == 1 && k_stride_ % per_pack == 0 && lines - first_line >= Lines &&
                          pack<T>::aligned(from.data + from.offset(batch, first_line, 0));
    way_ = packable ? in_packs : k_stride_ == 1 ? along_k : along_lines;
    const int thread = threadIdx.x;
    line_ = way_ == in_packs ? thread % 8 * per_pack : way_ == along_k ? thread / 8 : thread % 32;
    k_ = way_ == in_packs ? thread / 8 % pack_depth : way_ == along_k ? thread % 8 : thread / 32;
    if (way_ == in_packs) line_ += thread / 8 / pack_depth * 8 * per_pack;
    next_ = from.data + from.offset(batch, first_line + line_, first_k + k_);
    lines_left_ = static_cast<int>(smaller<std::int64_t>(lines - first_line, Lines)) - line_;
    k_left_ = k - first_k - k_;
  }

  __device__ void load_next(wide_panel<T, Lines, Depth>& to) {
    if (way_ == in_packs) {
      copy<in_packs, Threads / pack_depth * per_pack, pack_depth>(to);
    } else if (way_ == along_k) {
      copy<along_k, Threads / 8, 8>(to);
    } else {
      copy<along_lines, 32, Threads / 32>(to);
    }
    next_ += Depth * k_stride_;
    k_left_ -= Depth;
  }

 private:
  static constexpr int per_pack = pack_bytes / sizeof(T);
  static constexpr int pack_depth = smaller(Threads / 8, Depth);
  enum way { in_packs, along_k, along_lines };

  template <way Way, int LineStep, int KStep>
  __device__ void copy(wide_panel<T, Lines, Depth>& to) const {
    static_assert(Lines % LineStep == 0 && Depth % KStep == 0);
    constexpr int bytes = Way == in_packs ? pack_bytes : sizeof(T);
    // The stride that chose the way is 1, which folds that part of each address into the instruction.
    const std::int64_t line_stride = Way == in_packs ? 1 : line_stride_;
    const std::int64_t k_stride = Way == along_k ? 1 : k_stride_;
    const int k_left = static_cast<int>(smaller<std::int64_t>(k_left_, Depth));
#pragma unroll
    for (int line = 0; line < Lines; line += LineStep) {
#pragma unroll
      for (int k = 0; k < Depth; k += KStep) {
        copy_async<bytes>(&to.items[k_ + k][line_ + line], next_ + line * line_stride + k * k_stride,
                          line < lines_left_ && k < k_left);
      }
    }
  }

  const T* next_;
  std::int64_t line_stride_;
  std::int64_t k_stride_;
  std::int64_t k_left_;
  int lines_left_;
  int line_;
  int k_;
  way way_;
};

/// A warp's part of a tile. Lane 4 g + t has every eighth pack of rows from pack g, and two in eight packs of columns
/// from pack 2 t. That suits the tensor cores, and no load from a panel has a bank conflict.
template <class T, bool Tensor, int Rows, int Columns>
struct wide_sums {
  using sum = std::conditional_t<Tensor, double, T>;
  static constexpr int per_pack = pack_bytes / sizeof(T);
  static constexpr int rows = Rows / 8;
  static constexpr int columns = Columns / 8;

  sum values[rows / 2][columns][4] = {};

  __device__ sum& at(int row, int column, int side) { return values[row / 2][column][row % 2 * 2 + side]; }

  /// Where a lane's item `index` lies in the warp's part, if it starts from pack `first`.
  __device__ static int position(int first, int index) {
    return (index / per_pack * 8 + first) * per_pack + index % per_pack;
  }

  template <int Count>
  __device__ static unpacked<sum, Count> load(const T* panel_row, int first) {
    unpacked<sum, Count> loaded;
#pragma unroll
    for (int index = 0; index < Count; index += per_pack) {
      const auto some = pack<T>::load(panel_row + position(first, index)).unpack();
#pragma unroll
      for (int item = 0; item < per_pack; ++item) loaded.items[index + item] = some.items[item];
    }
    return loaded;
  }

  /// Calls `visit(row, column, sums)` for each of this lane's runs of `Count` neighbours in a row.
  template <int Count, class Visit>
  __device__ void for_each_run(Visit visit) {
#pragma unroll
    for (int down = 0; down < rows; ++down) {
#pragma unroll
      for (int part = 0; part < 2 * columns / Count; ++part) {
        const int across = part / 2 * Count;
        sum run[Count];
#pragma unroll
        for (int item = 0; item < Count; ++item) run[item] = at(down, across + item, part % 2);
        visit(position(lane_index() / 4, down), position(lane_index() % 4 * 2 + part % 2, across), run);
      }
    }
  }

  /// Adds the products for eight values of k, whose rows in the panels start at `a` and `b`.
  template <int APitch, int BPitch>
  __device__ void add(const T (*a)[APitch], int row, const T (*b)[BPitch], int column) {
    const int group = lane_index() / 4;
    const int member = lane_index() % 4;
    if constexpr (Tensor) {
      const auto b0 = load<columns>(b[2 * member] + column, group);
      const auto b1 = load<columns>(b[2 * member + 1] + column, group);
      const auto a0 = load<rows>(a[2 * member] + row, group);
      const auto a1 = load<rows>(a[2 * member + 1] + row, group);
#pragma unroll
      for (int down = 0; down < rows; down += 2) {
        const double part[4] = {a0.items[down], a0.items[down + 1], a1.items[down], a1.items[down + 1]};
#pragma unroll
        for (int across = 0; across < columns; ++across) {
          mma(values[down / 2][across], part, b0.items[across], b1.items[across]);
        }
      }
    } else {
#pragma unroll
      for (int k = 0; k < 8; ++k) {
        const auto left = load<rows>(a[k] + row, group);
        const unpacked<sum, columns> right[] = {load<columns>(b[k] + column, 2 * member),
                                                load<columns>(b[k] + column, 2 * member + 1)};
#pragma unroll
        for (int down = 0; down < rows; ++down) {
#pragma unroll
          for (int across = 0; across < 2 * columns; ++across) {
            at(down, across / 2, across % 2) += left.items[down] * right[across % 2].items[across / 2];
          }
        }
      }
    }
  }
};

template <class T, bool Tensor, class Shape>
struct wide_memory {
  using sums = wide_sums<T, Tensor, Shape::warp_rows, Shape::warp_columns>;
  static constexpr int depth = Shape::depth(sizeof(T));

  struct stage {
    wide_panel<T, Shape::rows, depth> a;
    wide_panel<T, Shape::columns, depth> b;
  };

  /// If warps share out k, their sums take the place of the stages at the end.
  using layer = typename sums::sum[Shape::rows][Shape::columns + 1];
  static constexpr int bytes = larger(Shape::stages * sizeof(stage), Shape::deep > 1 ? Shape::deep * sizeof(layer) : 0);
};

template <class Shape>
__device__ bool has_marked_patch(const patch_marks& marks, const tile_place& place, const output& out) {
  constexpr int across = Shape::columns / patch_columns;
  static_assert(Shape::rows / patch_rows * across <= 32);
  const int row = lane_index() / across * patch_rows;
  const std::int64_t column = place.column + lane_index() % across * patch_columns;
  const bool inside = row < Shape::rows && place.row + row < out.m && column < out.n;
  return __any_sync(~0U, inside && marks.at(place.batch, place.row + row, column) != 0);
}

/// `b` is transposed, n × k. If there are marks, only the marked patches of c are written; `Shape` is not deep then.
template <class T, bool Tensor, class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident)
    multiply_wide_tiles(matrices<const T> a, matrices<const T> b, std::int64_t k, tiling tiles, output out,
                        patch_marks only) {
  using memory = wide_memory<T, Tensor, Shape>;
  using warp_sums = typename memory::sums;
  constexpr int depth = memory::depth;
  const tile_place place = tiles.place(blockIdx.x);
  if (only.data != nullptr && !has_marked_patch<Shape>(only, place, out)) return;

  auto* const stages = dynamic_shared<typename memory::stage>();
  const std::int64_t first_k = place.first_step * depth;
  panel_loader<T, Shape::rows, depth, Shape::threads> a_loader(a, place.batch, place.row, out.m, first_k, k);
  panel_loader<T, Shape::columns, depth, Shape::threads> b_loader(b, place.batch, place.column, out.n, first_k, k);
  const int row = warp_index() % Shape::down * Shape::warp_rows;
  const int column = warp_index() / Shape::down % Shape::across * Shape::warp_columns;
  const int layer = warp_index() / (Shape::down * Shape::across) % Shape::deep;
  const bool has_work = place.row + row < out.m && place.column + column < out.n;

  warp_sums sums;
  // The first steps only fill the ring.
#pragma unroll 1
  for (int step = 1 - Shape::stages, filling = 0; step < place.steps; ++step) {
    if (step >= 0) {
      wait_for_copy_groups<Shape::stages - 2>();
      __syncthreads();  // This step's stage has arrived, and the last step's has been read.
    }
    if (step + Shape::stages - 1 < place.steps) {
      a_loader.load_next(stages[filling].a);
      b_loader.load_next(stages[filling].b);
    }
    close_copy_group();
    filling = filling + 1 == Shape::stages ? 0 : filling + 1;
    if (step < 0 || !has_work) continue;
    const auto& stage = stages[filling];
#pragma unroll
    for (int first = 0; first < depth; first += 8 * Shape::deep) {
      sums.add(stage.a.items + first + 8 * layer, row, stage.b.items + first + 8 * layer, column);
    }
  }

  if constexpr (Shape::deep > 1) {
    auto* const layers = dynamic_shared<typename memory::layer>();
    __syncthreads();  // The last stage has been read.
    sums.template for_each_run<1>(
        [&](int down, int across, const auto& run) { layers[layer][row + down][column + across] = run[0]; });
    __syncthreads();  // Every warp's sums are there.
#pragma unroll 2
    for (int index = threadIdx.x; index < Shape::rows * Shape::columns; index += Shape::threads) {
      typename warp_sums::sum total[1] = {};
      for (int each = 0; each < Shape::deep; ++each)
        total[0] += layers[each][index / Shape::columns][index % Shape::columns];
      out.put<T>(place.out_batch, place.row + index / Shape::columns, place.column + index % Shape::columns, total);
    }
  } else if (has_work) {
    sums.template for_each_run<warp_sums::per_pack>([&](int down, int across, const auto& run) {
      const std::int64_t c_row = place.row + row + down;
      if (only.data != nullptr && (c_row >= out.m || only.at(place.batch, c_row, place.column + column) == 0)) return;
      out.put<T>(place.out_batch, c_row, place.column + column + across, run);
    });
  }
}

/// `job`'s operands are of type T, and so is `out`.
template <class T, bool Tensor, class Shape>
void launch_wide_tiles(const call& run, const problem& job, const tiling& tiles, const output& out,
                       const patch_marks& only = {}) {
  launch(run, multiply_wide_tiles<T, Tensor, Shape>,
         {tiles.count(), Shape::threads, wide_memory<T, Tensor, Shape>::bytes}, job.a.as<const T>(),
         job.b.transposed().as<const T>(), job.k, tiles, out, only);
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
