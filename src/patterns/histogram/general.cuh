// The kernel for all that counting.cuh leaves: weights, given edges, and more bins than shared memory holds.
//
// Atomics on one address take turns, so skewed data must be added up before it reaches global memory. A thread first
// merges a run of values in one bin. With too many bins, shared memory is a cache in which a slot belongs to the first
// bin that asks for it: a common bin asks early, and the rare ones that lose can afford a global atomic each.
#pragma once

#include <lanewise/detail/block_scan.cuh>

#include "patterns/histogram/any_bins.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

/// f32 or f64.
struct any_weights {
  const void* data;
  bool are_f32;
};

struct tally_shape {
  int slots;   ///< The number of bins, or for a cache a power of two.
  int copies;  ///< A power of two; 1 for a cache.
  bool cache;
};

/// A block's sums in shared memory. `Amount` is unsigned for counts and double for weights.
template <class Amount>
struct tally {
  using total = std::conditional_t<std::is_same_v<Amount, double>, double, unsigned long long>;
  static constexpr int unowned = -1;

  tally_shape shape;
  total* totals;

  __device__ Amount* amounts() const { return dynamic_shared<Amount>(); }
  __device__ int* owners() const { return reinterpret_cast<int*>(amounts() + shape.slots); }

  LANEWISE_HOST_DEVICE int shared_bytes() const {
    return static_cast<int>(
        round_up(shape.slots * (shape.copies * sizeof(Amount) + (shape.cache ? sizeof(int) : 0)), sizeof(double)));
  }

  __device__ void* end() const { return dynamic_shared<char>() + shared_bytes(); }

  __device__ void clear() const {
    for (int index = threadIdx.x; index < shape.slots * shape.copies; index += blockDim.x) {
      amounts()[index] = 0;
      if (shape.cache) owners()[index] = unowned;
    }
  }

  /// All lanes call it; those with nothing to add pass a negative bin.
  __device__ void merge_with_first_lane(int& bin, Amount& amount) const {
    const bool like_first = bin == shuffle_from(bin, 0);
    const Amount together = warp_fold(like_first ? amount : 0, [](Amount a, Amount b) { return a + b; });
    if (lane_index() == 0) amount = together;
    if (lane_index() != 0 && like_first) bin = -1;
  }

  __device__ void add(int bin, Amount amount) const {
    if (bin < 0) return;
    int slot = bin * shape.copies + (threadIdx.x & (shape.copies - 1));
    if (shape.cache) {
      // Fibonacci hashing, so that bins at regular distances do not share slots.
      slot =
          static_cast<int>(multiply_high(static_cast<unsigned>(bin) * 0x9e3779b9U, static_cast<unsigned>(shape.slots)));
      const int owner = atomicCAS(owners() + slot, unowned, bin);
      if (owner != unowned && owner != bin) {
        atomicAdd(totals + bin, static_cast<total>(amount));
        return;
      }
    }
    atomicAdd(amounts() + slot, amount);
  }

  __device__ void flush() const {
    for (int slot = threadIdx.x; slot < shape.slots; slot += blockDim.x) {
      const Amount amount = sum_of_copies(amounts(), slot, shape.copies);
      if (amount != 0) atomicAdd(totals + (shape.cache ? owners()[slot] : slot), static_cast<total>(amount));
    }
  }
};

template <class T, class Amount, class Policy>
__global__ void __launch_bounds__(Policy::threads, 1)
    tally_values(const T* values, const any_weights weights, std::int64_t size, const any_bins<T> bins,
                 const tally<Amount> sums) {
  constexpr int items = Policy::tally_items;
  constexpr int tile_items = Policy::threads * items;
  sums.clear();
  bins.plant_tree(sums.end());
  __syncthreads();  // The sums are clear, and the edges are in shared memory.

  int run_bin = -1;
  Amount run_amount = 0;
  int tiles_done = 0;
  for (std::int64_t tile = std::int64_t{blockIdx.x} * tile_items; tile < size;
       tile += std::int64_t{gridDim.x} * tile_items) {
    T loaded[items];
    Amount amounts[items];
    const std::int64_t first = tile + threadIdx.x;
    const auto available = static_cast<int>(smaller<std::int64_t>(size - first, tile_items));
    const auto load = [&](auto& into, const auto* from) {
#pragma unroll
      for (int item = 0; item < items; ++item)
        into[item] = item * Policy::threads < available ? from[first + item * Policy::threads] : 0;
    };
    load(loaded, values);
    if constexpr (!std::is_same_v<Amount, double>) {
#pragma unroll
      for (int item = 0; item < items; ++item) amounts[item] = item * Policy::threads < available;
    } else if (weights.are_f32) {
      load(amounts, static_cast<const float*>(weights.data));
    } else {
      load(amounts, static_cast<const double*>(weights.data));
    }
    int found[items];
    bins.bins_of(loaded, found, sums.end());
    // In sorted data a whole warp has one bin.
    const bool crowded = __popc(__ballot_sync(all_lanes, found[0] == shuffle_from(found[0], 0))) >= warp_size / 4;
#pragma unroll
    for (int item = 0; item < items; ++item) {
      const int bin = amounts[item] != 0 ? found[item] : -1;
      int ended = bin != run_bin ? run_bin : -1;
      Amount amount = run_amount;
      run_amount = bin != run_bin ? amounts[item] : run_amount + amounts[item];
      run_bin = bin;
      if (crowded && __any_sync(all_lanes, ended >= 0)) sums.merge_with_first_lane(ended, amount);
      sums.add(ended, amount);
    }

    // The common bins may change along the array, so the cache starts afresh now and then.
    if (sums.shape.cache && ++tiles_done % Policy::tiles_per_cache == 0) {
      __syncthreads();  // Every value so far is added.
      sums.flush();     // A thread flushes and clears the same slots.
      sums.clear();
      __syncthreads();  // The cache is clear.
    }
  }
  sums.merge_with_first_lane(run_bin, run_amount);
  sums.add(run_bin, run_amount);
  __syncthreads();  // Every value is added.
  sums.flush();
}

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
