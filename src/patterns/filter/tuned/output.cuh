// A tile's sums go out through shared memory, so that a warp writes neighbours, whichever its threads have made.
#pragma once

#include "patterns/filter/tuned/conversions.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

template <class Sum>
struct thread_sums {
  Sum items[run_items<Sum>] = {};

  /// Its packs go `step` items apart.
  __device__ void put(Sum* to, int step) const {
#pragma unroll
    for (int index = 0; index < packs_per_thread; ++index) {
      unpacked<Sum, pack<Sum>::count> part;
#pragma unroll
      for (int item = 0; item < pack<Sum>::count; ++item) part.items[item] = items[index * pack<Sum>::count + item];
      reinterpret_cast<pack<Sum>*>(to)[index * (step / pack<Sum>::count)] = pack<Sum>::of(part);
    }
  }
};

template <class Out, class Sum>
__device__ void write_rows(const tiling& tiles, const tile_place& place, const Sum* from, Out* to,
                           result_maker& results) {
  constexpr int count = pack<Sum>::count;
  const pass& job = tiles.job;
  const int across_bits = tiles.column_bits - bits_for(count);
  const int across = 1 << across_bits;
  const int step = blockDim.x >> across_bits;
  const int column = threadIdx.x & (across - 1);
  const std::int64_t row_stride = tiles.folded ? tiles.columns() * job.x.out_stride : job.y.out_stride;
  int row = threadIdx.x >> across_bits;
  from += row * tiles.pitch;
  to += row * row_stride;

  if (tiles.packed_out && place.items % count == 0) {
    const int left = place.items - column * count;
    const int rows = tiles.folded ? ((left - 1) >> tiles.column_bits) + 1 : left > 0 ? place.rows : 0;
#pragma unroll 4
    for (; row < rows; row += step, from += step * tiles.pitch, to += step * row_stride) {
      results.packed<Out>(pack<Sum>::load(from + column * count).unpack().items).store(to + column * count);
    }
    return;
  }
#pragma unroll 2
  for (; row < place.rows; row += step, from += step * tiles.pitch, to += step * row_stride) {
#pragma unroll
    for (int item = 0; item < count; ++item) {
      const int mine = column + item * across;
      if (row * tiles.fold() + mine < place.items) to[mine * job.x.out_stride] = results.one<Out>(from[mine]);
    }
  }
}

/// The sums have been put at the start of the staged rows.
template <class Sum>
__device__ void write_tile(const tiling& tiles, const tile_place& place, const Sum* staged) {
  const pass& job = tiles.job;
  const std::int64_t first =
      place.out_offset + place.z * job.z.out_stride + place.y * job.y.out_stride + place.x * job.x.out_stride;
  __syncthreads();  // All the sums are there.
  result_maker results(job);
  with_item_type<Sum>(job.out_type, [&]<class Out>(Out) {
    write_rows(tiles, place, staged, static_cast<Out*>(job.out) + first, results);
  });
  results.report();
}

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
