// A block's share of a matrix-vector product, and how its threads' sums become items of y.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "patterns/matvec/problem.hpp"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

/// How the work is cut up. It sets the order of every sum, so it never depends on an address.
struct tiling {
  int along;   ///< Threads that share a row: a power of two.
  int across;  ///< Threads that take different rows of one matrix.
  int stack;   ///< Matrices in a block.
  int rows;    ///< Rows of each that the block takes.
  unsigned row_tiles;
  unsigned slices;  ///< Blocks that share a row.
  std::int64_t slice_length;
};

template <class T>
struct product {
  matmul::matrices<const T> a;
  matmul::matrices<const T> x;
  matmul::matrices<void> y;
  std::int64_t batches;
  std::int64_t m;
  std::int64_t k;
  sum_of<T> alpha;
  sum_of<T> beta;
  bool y_holds_sums;  ///< It is f32 though T has 16 bits.
  tiling cut;
  sum_of<T>* slice_sums;  ///< For each tile, slice and row, if there are several slices.
  unsigned* arrivals;     ///< For each tile.
};

/// Most quotients here are trivial, and a block with short rows would feel each division.
__device__ inline unsigned quotient(unsigned value, unsigned divisor) {
  if (value < divisor) return 0;
  return (divisor & (divisor - 1)) == 0 ? value >> (31 - __clz(divisor)) : value / divisor;
}

/// Where this block works. Neighbouring blocks take neighbouring memory.
struct tile_place {
  unsigned tile;
  unsigned slice;
  std::int64_t first_batch;
  std::int64_t first_row;

  __device__ tile_place(const tiling& cut, unsigned tile_index, unsigned slice_index)
      : tile(tile_index), slice(slice_index) {
    const unsigned stacks_before = quotient(tile, cut.row_tiles);
    first_batch = std::int64_t{stacks_before} * cut.stack;
    first_row = std::int64_t{tile - stacks_before * cut.row_tiles} * cut.rows;
  }
};

/// Adds up `parts` arrays of `count` sums into the first. `parts` is a power of two.
template <class Sum>
__device__ void add_parts(Sum* sums, int parts, int count) {
  __syncthreads();  // Every part is written.
  constexpr int most_ways = 8;
  while (parts > 1) {
    const int ways = smaller(parts, most_ways);
    parts = larger(parts / most_ways, 1);
    for (int index = threadIdx.x; index < parts * count; index += blockDim.x) {
      Sum total = sums[index];
#pragma unroll
      for (int way = 1; way < most_ways; ++way) total += way < ways ? sums[index + way * parts * count] : 0;
      sums[index] = total;
    }
    __syncthreads();  // This level's sums are written.
  }
}

/// Leaves this slice's sums in global memory. The tile's last block to do so adds up all the slices, in an order that
/// does not depend on which block it is, and returns true.
template <class T>
__device__ bool add_slices(const product<T>& job, const tile_place& place, sum_of<T>* sums, int count) {
  const int slices = static_cast<int>(job.cut.slices);
  sum_of<T>* all = job.slice_sums + std::int64_t{place.tile} * slices * count;
  for (int index = threadIdx.x; index < count; index += blockDim.x) all[place.slice * count + index] = sums[index];
  __syncthreads();  // The slice is written before it is announced.
  const bool last = threadIdx.x == 0 && arrive_last(job.arrivals + place.tile, slices);
  if (__syncthreads_or(last) == 0) return false;  // Everyone sees what thread 0 has seen.

  const int parts = power_of_two_below(smaller<int>(blockDim.x / count, slices));
  for (int index = threadIdx.x; index < parts * count; index += blockDim.x) {
    sum_of<T> sum = 0;
#pragma unroll 8
    for (int from = index; from < slices * count; from += parts * count) sum += all[from];
    sums[index] = sum;
  }
  add_parts(sums, parts, count);
  return true;
}

template <class Out, class T>
__device__ void write_item(const product<T>& job, std::int64_t offset, sum_of<T> sum) {
  Out& item = static_cast<Out*>(job.y.data)[offset];
  item = Out(std::fma(job.alpha, sum, job.beta == 0 ? 0 : job.beta * sum_of<T>(item)));
}

/// `sums`, in shared memory, has `parts` arrays with an item for each of the block's rows.
template <class T>
__device__ void finish_tile(const product<T>& job, const tile_place& place, sum_of<T>* sums, int parts) {
  const int count = job.cut.stack * job.cut.rows;
  add_parts(sums, parts, count);
  if (job.cut.slices > 1 && !add_slices(job, place, sums, count)) return;
  for (int index = threadIdx.x; index < count; index += blockDim.x) {
    const int matrix = quotient(index, job.cut.rows);
    const std::int64_t batch = place.first_batch + matrix;
    const std::int64_t row = place.first_row + (index - matrix * job.cut.rows);
    if (batch >= job.batches || row >= job.m) continue;
    if (sizeof(T) == 2 && job.y_holds_sums) {
      write_item<sum_of<T>>(job, job.y.offset(batch, row, 0), sums[index]);
    } else {
      write_item<T>(job, job.y.offset(batch, row, 0), sums[index]);
    }
  }
}

/// A pack's worth of items for one thread. If `Packed` they are neighbours, and one instruction loads them. If not,
/// they lie a team's width apart, so that each of the team's loads is coalesced at any address.
template <class T, bool Packed>
struct thread_items {
  static constexpr int count = pack<T>::count;

  std::conditional_t<Packed, pack<T>, unpacked<T, count>> held;

  /// Loads the first `available` items, which lie `stride` apart, and makes the rest zeros. A pack is all or nothing.
  __device__ void load(const T* first, std::int64_t stride, int available) {
    held = {};
    if constexpr (Packed) {
      if (available > 0) held = pack<T>::load(first);
    } else {
#pragma unroll
      for (int item = 0; item < count; ++item) {
        if (item < available) held.items[item] = first[item * stride];
      }
    }
  }

  __device__ unpacked<T, count> values() const {
    if constexpr (Packed) {
      return held.unpack();
    } else {
      return held;
    }
  }
};

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
