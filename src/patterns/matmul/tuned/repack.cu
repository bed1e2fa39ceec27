// Copies operands that the tensor-core kernels cannot read as they are: misaligned, strided, or of a wider type.
#include "patterns/matmul/tuned/repack.cuh"

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>
#include <lanewise/half.hpp>

#include <cstdint>
#include <type_traits>

#include "patterns/matmul/tuned/conversions.cuh"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {
namespace {

/// One operand's copy. Its columns are the axis that will be dense.
struct repacking {
  static constexpr int side = 64;
  static constexpr int threads = 256;

  matrices<const void> from;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t batches;  ///< 0 if there is nothing to copy.
  operand to;
  line_ranges ranges;

  LANEWISE_HOST_DEVICE std::int64_t pieces(int height, int width) const {
    return batches * divide_up(rows, height) * divide_up(columns, width);
  }
};

struct repackings {
  repacking of[2];
};

/// What one block copies. The first operand's pieces come first.
template <int Height, int Width>
struct piece {
  const repacking* copy;
  std::int64_t batch;
  std::int64_t row;
  std::int64_t column;

  __device__ piece(const repackings& both, unsigned index) : copy(both.of) {
    if (index >= copy->pieces(Height, Width)) index -= (copy++)->pieces(Height, Width);
    const auto across = static_cast<unsigned>(divide_up(copy->columns, Width));
    const auto down = static_cast<unsigned>(divide_up(copy->rows, Height));
    column = std::int64_t{index % across} * Width;
    row = std::int64_t{index / across % down} * Height;
    batch = index / across / down;
  }

  static launch_shape all(const repackings& both) {
    return {both.of[0].pieces(Height, Width) + both.of[1].pieces(Height, Width), repacking::threads};
  }

  template <class Out>
  __device__ Out* destination(std::int64_t plane, int down, int across) const {
    const operand& to = copy->to;
    return static_cast<Out*>(const_cast<void*>(to.data)) + plane * to.plane_stride + (row + down) * to.pitch + column +
           across;
  }
};

/// A piece that goes through shared memory, and so may be turned.
template <class In>
struct square : piece<repacking::side, repacking::side> {
  /// Padded, so that a column has no bank conflict.
  using items = In[repacking::side][repacking::side + (sizeof(In) == 2 ? 2 : 1)];

  __device__ square(const repackings& both, unsigned index) : piece(both, index) {}

  /// With zeros past the edges. Neighbouring lanes read along the source's dense axis, if it has one.
  __device__ void load(items& to) const {
    constexpr int side = repacking::side;
    constexpr int apart = repacking::threads / side;
    const matrices<const void>& from = copy->from;
    const bool across = from.row_stride != 1;
    const int near = threadIdx.x % side;
    const int far = threadIdx.x / side;
    const int first_row = across ? far : near;
    const int first_column = across ? near : far;
    const std::int64_t rows_left = copy->rows - row - first_row;
    const std::int64_t columns_left = copy->columns - column - first_column;
    const int left = smaller(rows_left, columns_left) <= 0
                         ? 0
                         : static_cast<int>(smaller<std::int64_t>(across ? rows_left : columns_left, side));
    const In* first = static_cast<const In*>(from.data) + from.offset(batch, row + first_row, column + first_column);
    const std::int64_t stride = apart * (across ? from.row_stride : from.column_stride);
    In loaded[side / apart] = {};
#pragma unroll
    for (int step = 0; step < side / apart; ++step) {
      if (step * apart < left) loaded[step] = first[step * stride];
    }
#pragma unroll
    for (int step = 0; step < side / apart; ++step) {
      to[first_row + (across ? step * apart : 0)][first_column + (across ? 0 : step * apart)] = loaded[step];
    }
    __syncthreads();  // The square is whole.
  }
};

template <class In>
__global__ void __launch_bounds__(repacking::threads) find_line_ranges(const __grid_constant__ repackings both) {
  __shared__ typename square<In>::items items;
  const square<In> mine(both, blockIdx.x);
  mine.load(items);
  constexpr int ways = repacking::threads / repacking::side;
  const bool lines_are_rows = mine.copy->to.dense_in_k;
  const int line = threadIdx.x / ways;
  line_range range{};
#pragma unroll
  for (int step = 0; step < repacking::side / ways; ++step) {
    const int k = step / 8 * 32 + threadIdx.x % ways * 8 + step % 8;
    const unsigned size = bit_copy<unsigned>(lines_are_rows ? items[line][k] : items[k][line]) & 0x7fff'ffff;
    range = {larger(range.largest, size), larger(range.negated_smallest, 0U - size)};
  }
  for (int apart = 1; apart < ways; apart *= 2) {
    range = {larger(range.largest, __shfl_xor_sync(~0U, range.largest, apart)),
             larger(range.negated_smallest, __shfl_xor_sync(~0U, range.negated_smallest, apart))};
  }
  if (range.largest == 0) return;  // As it is past the last line.
  line_range& total = mine.copy->ranges.at(mine.batch, (lines_are_rows ? mine.row : mine.column) + line);
  if (threadIdx.x % ways == 0) atomicMax(&total.largest, range.largest);
  if (threadIdx.x % ways == 1) atomicMax(&total.negated_smallest, range.negated_smallest);
}

template <class Conversion>
__global__ void __launch_bounds__(repacking::threads) repack(const __grid_constant__ repackings both) {
  using in = typename Conversion::in;
  using out = typename Conversion::out;
  constexpr int parts = Conversion::parts;
  constexpr int per_pack = pack_bytes / sizeof(out);
  constexpr int packs_per_row = repacking::side / per_pack;
  __shared__ typename square<in>::items items;
  __shared__ int exponents[repacking::side];
  // Last square first: if ranges were found, that one is still in the cache.
  const square<in> mine(both, gridDim.x - 1 - blockIdx.x);
  const operand& to = mine.copy->to;
  if (parts == 2 && threadIdx.x < repacking::side) {
    const std::int64_t line = (to.dense_in_k ? mine.row : mine.column) + threadIdx.x;
    exponents[threadIdx.x] = line < to.lines ? mine.copy->ranges.at(mine.batch, line).exponent() : 0;
  }
  mine.load(items);

  const int column = threadIdx.x % packs_per_row * per_pack;
  if (mine.column + column >= to.pitch) return;
#pragma unroll
  for (int first = 0; first < repacking::side; first += repacking::threads / packs_per_row) {
    const int row = first + threadIdx.x / packs_per_row;
    if (mine.row + row >= mine.copy->rows) return;
    unpacked<out, per_pack> packs[parts];
#pragma unroll
    for (int item = 0; item < per_pack; ++item) {
      out made[parts];
      const int exponent = parts == 2 ? exponents[to.dense_in_k ? row : column + item] : 0;
      Conversion::convert(items[row][column + item], exponent, made);
      for (int part = 0; part < parts; ++part) packs[part].items[item] = made[part];
    }
    for (int part = 0; part < parts; ++part) {
      pack<out>::of(packs[part]).store(mine.template destination<out>(mine.batch * parts + part, row, column));
    }
  }
}

/// A warp has `rows_per_warp` rows of it, and a lane one pack of each.
constexpr int rows_per_warp = 4;
template <class Out>
using strip = piece<repacking::threads / 32 * rows_per_warp, 32 * pack_bytes / sizeof(Out)>;

/// The quicker way, for operands that are dense along their rows already.
template <class Conversion>
__global__ void __launch_bounds__(repacking::threads) repack_rows(const __grid_constant__ repackings both) {
  using in = typename Conversion::in;
  using out = typename Conversion::out;
  constexpr int per_pack = pack_bytes / sizeof(out);
  const strip<out> mine(both, blockIdx.x);
  const repacking& copy = *mine.copy;
  const int top = warp_index() * rows_per_warp;
  const int column = lane_index() * per_pack;
  if (mine.column + column >= copy.to.pitch) return;
  const auto rows = static_cast<int>(smaller<std::int64_t>(copy.rows - mine.row - top, rows_per_warp));
  const auto columns = static_cast<int>(smaller<std::int64_t>(copy.columns - mine.column - column, per_pack));
  const in* from =
      static_cast<const in*>(copy.from.data) + copy.from.offset(mine.batch, mine.row + top, mine.column + column);
  in loaded[rows_per_warp][per_pack] = {};
#pragma unroll
  for (int row = 0; row < rows_per_warp; ++row, from += copy.from.row_stride) {
#pragma unroll
    for (int item = 0; item < per_pack; ++item) {
      if (row < rows && item < columns) loaded[row][item] = from[item];
    }
  }
#pragma unroll
  for (int row = 0; row < rows_per_warp; ++row) {
    unpacked<out, per_pack> items;
#pragma unroll
    for (int item = 0; item < per_pack; ++item) {
      out made[1];
      Conversion::convert(loaded[row][item], 0, made);
      items.items[item] = made[0];
    }
    if (row < rows) pack<out>::of(items).store(mine.template destination<out>(mine.batch, top + row, column));
  }
}

/// `from` is lines × k. Takes scratch for a copy unless the kernel can read it where it is.
template <class Conversion>
repacking plan_operand(call& run, const matrices<const void>& from, std::int64_t batches, std::int64_t lines,
                       std::int64_t k, dense_axis allowed) {
  using out = typename Conversion::out;
  constexpr int per_pack = pack_bytes / sizeof(out);
  constexpr int parts = Conversion::parts;
  const bool dense_in_k = allowed == dense_axis::k || from.row_stride != 1;
  const matrices<const void> source = dense_in_k ? from : from.transposed();
  const std::int64_t rows = dense_in_k ? lines : k;
  const std::int64_t columns = dense_in_k ? k : lines;
  // Long rows start on cache lines, or each row of a tile would touch two.
  const std::int64_t pitch = round_up(columns, columns < 32 * per_pack ? per_pack : 8 * per_pack);
  const bool shared = from.batch_stride == 0;
  if (shared) batches = 1;
  operand to{from.data, lines, k, dense_in_k, pitch, rows * pitch, batches * parts, shared ? 0 : parts};

  const bool readable = std::is_same_v<Conversion, rounded<out, out>> && source.column_stride == 1 &&
                        (rows == 1 || source.row_stride >= columns) && source.batch_stride >= 0 &&
                        (source.row_stride | source.batch_stride) % per_pack == 0 &&
                        reinterpret_cast<std::uintptr_t>(from.data) % pack_bytes == 0 &&
                        (allowed == dense_axis::either || k % per_pack == 0);
  if (readable) {
    if (rows > 1) to.pitch = source.row_stride;
    to.plane_stride = shared ? rows * to.pitch : source.batch_stride;
    return {source, rows, columns, 0, to, {}};
  }
  to.data = run.scratch<out>(to.planes * to.plane_stride);
  return {source, rows, columns, batches, to, {}};
}

template <class Conversion>
repackings plan_operands(call& run, const problem& job, dense_axis allowed) {
  return {{plan_operand<Conversion>(run, job.a, job.batches, job.m, job.k, allowed),
           plan_operand<Conversion>(run, job.b.transposed(), job.batches, job.n, job.k, allowed)}};
}

template <class Conversion>
operands prepare(call& run, const problem& job, dense_axis allowed) {
  const repackings both = plan_operands<Conversion>(run, job, allowed);
  const auto has_long_rows = [](const repacking& copy) {
    return copy.batches == 0 || (copy.from.column_stride == 1 && copy.columns >= 128);
  };
  if (has_long_rows(both.of[0]) && has_long_rows(both.of[1])) {
    launch(run, repack_rows<Conversion>, strip<typename Conversion::out>::all(both), both);
  } else {
    launch(run, repack<Conversion>, square<typename Conversion::in>::all(both), both);
  }
  return {both.of[0].to, both.of[1].to};
}

}  // namespace

operands prepare_operands(call& run, const problem& job, dtype type, dense_axis allowed) {
  if (type == job.in_type) {
    if (type == dtype::f64) return prepare<rounded<std::uint64_t, std::uint64_t>>(run, job, allowed);
    if (type == dtype::f32) return prepare<rounded<std::uint32_t, std::uint32_t>>(run, job, allowed);
    return prepare<rounded<std::uint16_t, std::uint16_t>>(run, job, allowed);
  }
  if (type == dtype::f16) return prepare<rounded<float, half>>(run, job, allowed);
  if (type == dtype::bf16) return prepare<rounded<float, bfloat16>>(run, job, allowed);
  return prepare<rounded<bfloat16, float>>(run, job, allowed);
}

operands tf32_operands(call& run, const problem& job) { return prepare<rounded_to_tf32>(run, job, dense_axis::k); }

operands split_operands(call& run, const problem& job, dense_axis allowed, split_state& state) {
  repackings both = plan_operands<split_in_halves>(run, job, allowed);
  const std::int64_t a_lines = both.of[0].batches * job.m;
  const std::int64_t all_lines = a_lines + both.of[1].batches * job.n;
  auto* const ranges = run.scratch<line_range>(all_lines);
  state.a = both.of[0].ranges = {ranges, job.a.batch_stride == 0 ? 0 : job.m};
  state.b = both.of[1].ranges = {ranges + a_lines, job.b.batch_stride == 0 ? 0 : job.n};
  state.redo = {nullptr, divide_up(job.m, patch_rows), divide_up(job.n, patch_columns)};
  state.redo.data = run.scratch<std::uint8_t>(job.batches * state.redo.down * state.redo.across);
  state.least_sum = least_sum_per_term * static_cast<float>(job.k);
  run.zero(ranges, all_lines * sizeof(line_range));
  launch(run, find_line_ranges<float>, square<float>::all(both), both);
  launch(run, repack<split_in_halves>, square<float>::all(both), both);
  return {both.of[0].to, both.of[1].to};
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
