// The kernels for plain counts that keep up with memory: each block counts in shared memory, and adds its counts to
// the result once, at the end.
#pragma once

#include <lanewise/detail/block_scan.cuh>
#include <lanewise/detail/pack.cuh>

#include "patterns/histogram/any_bins.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

using total_count = unsigned long long;

/// Bytes are counted as they are, with a copy of the 256 counters in each bank, so no two lanes ever collide. Only the
/// 256 totals are looked up among the bins.
template <class T, class Policy>
__global__ void __launch_bounds__(Policy::threads, 1)
    count_bytes(const std::uint8_t* values, std::int64_t size, const any_bins<T> bins, total_count* counts) {
  constexpr int byte_values = 256;
  __shared__ unsigned counters[byte_values * warp_size];
  for (int index = threadIdx.x; index < byte_values * warp_size; index += Policy::threads) counters[index] = 0;
  __syncthreads();  // The counters are clear.

  unsigned* my_copy = counters + lane_index();
  for_each_pack<Policy::threads, Policy::packs_in_flight>(values, size, blockIdx.x, gridDim.x, [&](const auto& bytes) {
#pragma unroll
    for (const std::uint8_t byte : bytes) atomicAdd(my_copy + byte * warp_size, 1U);
  });
  __syncthreads();  // Every byte is counted.

  for (int byte = threadIdx.x; byte < byte_values; byte += Policy::threads) {
    const unsigned total = sum_of_copies(counters, byte, warp_size);
    const int bin = bins.bin_of(static_cast<T>(byte));
    if (total != 0 && bin >= 0) atomicAdd(counts + bin, total);
  }
}

/// The bins that one block counts. With more than fit, each of several blocks reads the same values, most of them from
/// L2, and counts its own slice of the bins.
struct window {
  int bins;  ///< In a slice.
  int slices;
  int copies;  ///< Of each counter, so that fewer lanes collide. A power of two.
};

/// 32-bit counters, with a spare one for values that are not counted: that costs less than a branch.
struct full_counters {
  unsigned* words;
  int copies;

  LANEWISE_HOST_DEVICE static int words_for(const window& shape) { return (shape.bins + 1) * shape.copies; }

  template <int Count>
  __device__ void add(const unsigned (&bins)[Count], unsigned limit, total_count* /*counts*/) const {
    unsigned* my_copy = words + (threadIdx.x & (copies - 1));
#pragma unroll
    for (const unsigned bin : bins) atomicAdd(my_copy + smaller(bin, limit) * copies, 1U);
  }

  __device__ unsigned total(int bin) const { return sum_of_copies(words, bin, copies); }
};

/// Two 16-bit counters to a word, for twice the bins. The atomic returns the word as it was, so the one thread that
/// makes a counter wrap knows it, and makes that good in the result.
struct half_counters {
  unsigned* words;
  int copies;  ///< Always 1.

  LANEWISE_HOST_DEVICE static int words_for(const window& shape) { return divide_up(shape.bins, 2); }

  template <int Count>
  __device__ void add(const unsigned (&bins)[Count], unsigned limit, total_count* counts) const {
    unsigned before[Count] = {};
    const auto one = [&](int item) { return bins[item] % 2 * 0xffff + 1; };
    const auto wrapped = [&](int item) { return (~before[item] & one(item) * 0xffff) == 0; };
    bool any_wrapped = false;
#pragma unroll
    for (int item = 0; item < Count; ++item)
      before[item] = bins[item] < limit ? atomicAdd(words + bins[item] / 2, one(item)) : 0;
#pragma unroll
    for (int item = 0; item < Count; ++item) any_wrapped |= wrapped(item);
    if (!any_wrapped) return;
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      if (wrapped(item)) make_good(bins[item], before[item], limit, counts);
    }
  }

  __device__ __noinline__ static void make_good(unsigned bin, unsigned before, unsigned limit, total_count* counts) {
    atomicAdd(counts + bin, 0x10000);
    // A low counter carries into its neighbour, which then counts one too many and may wrap as well.
    if (bin % 2 == 0 && bin + 1 < limit) atomicAdd(counts + bin + 1, before == 0xffffffff ? 0xffff : ~total_count{0});
  }

  __device__ unsigned total(int bin) const { return words[bin / 2] >> (bin % 2 * 16) & 0xffff; }
};

/// For even bins whose `slack` is zero.
template <class T, class Counters, class Policy>
__global__ void __launch_bounds__(Policy::threads, 1)
    count_even(const T* values, std::int64_t size, const even_bins<real_for<T>> even, const window shape,
               total_count* counts) {
  const Counters counters{dynamic_shared<unsigned>(), shape.copies};
  for (int index = threadIdx.x; index < Counters::words_for(shape); index += Policy::threads) counters.words[index] = 0;
  __syncthreads();  // The counters are clear.

  const int first_bin = static_cast<int>(blockIdx.x) % shape.slices * shape.bins;
  const int my_bins = smaller(shape.bins, even.bins - first_bin);
  counts += first_bin;
  for_each_pack<Policy::threads, Policy::packs_in_flight>(
      values, size, blockIdx.x / shape.slices, gridDim.x / shape.slices, [&]<int Count>(const T(&items)[Count]) {
        unsigned bins[Count];
#pragma unroll
        for (int item = 0; item < Count; ++item)
          bins[item] = even.bin_of_coarse(static_cast<real_for<T>>(items[item])) - first_bin;
        counters.add(bins, my_bins, counts);
      });
  __syncthreads();  // Every value is counted.

  for (int bin = threadIdx.x; bin < my_bins; bin += Policy::threads) {
    const unsigned total = counters.total(bin);
    if (total != 0) atomicAdd(counts + bin, total);
  }
}

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
