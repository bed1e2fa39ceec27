// The first half of a pass: count each part's keys, and add up the counts into the places where the parts start.
#pragma once

#include <lanewise/detail/block_scan.cuh>
#include <lanewise/detail/pack.cuh>

#include "patterns/partition/pass.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// In zeroed scratch.
struct part_counts {
  unsigned long long* counts;
  unsigned long long* crowding;  ///< An estimate of how many keys would find their buckets full.
};

/// Shared memory holds `copies` counters for each digit, a power of two: with 32, every lane has a bank of its own.
/// `bucket_share` is the fraction of a tile that one bucket holds.
template <class Key, class Policy>
__global__ void __launch_bounds__(Policy::threads, 1)
    count_parts(const Key* keys, const pass step, int copies, float bucket_share, const part_counts totals) {
  auto* counters = dynamic_shared<unsigned>();
  unsigned* my_copy = counters + (threadIdx.x & (copies - 1));
  unsigned crowding = 0;

  step.for_each_piece([&](int segment, std::int64_t begin, std::int64_t end) {
    const int digits = step.digits_in(segment);
    for (int index = threadIdx.x; index < digits * copies; index += Policy::threads) counters[index] = 0;
    __syncthreads();  // The counters are clear.
    for_each_pack<Policy::threads, Policy::packs_in_flight>(keys + begin, end - begin, 0, 1,
                                                            [&]<int Count>(const Key(&items)[Count]) {
                                                              unsigned found[Count];
                                                              step.digits_of(items, found);
#pragma unroll
                                                              for (const unsigned digit : found)
                                                                atomicAdd(my_copy + digit * copies, 1U);
                                                            });
    __syncthreads();  // Every key is counted.

    const auto fitting = static_cast<unsigned>(bucket_share * static_cast<float>(end - begin));
    for (int digit = threadIdx.x; digit < digits; digit += Policy::threads) {
      const unsigned total = sum_of_copies(counters, digit, copies);
      if (total != 0) atomicAdd(totals.counts + segment * step.digits + digit, total);
      crowding += total - smaller(total, fitting);
    }
    __syncthreads();  // The counters have been read.
  });
  crowding = warp_fold(crowding, [](unsigned a, unsigned b) { return a + b; });
  if (lane_index() == 0 && crowding != 0) atomicAdd(totals.crowding, crowding);
}

/// A block for each segment.
template <int Threads>
__global__ void __launch_bounds__(Threads) place_parts(const pass step, const part_counts totals, const claims output) {
  const int segment = static_cast<int>(blockIdx.x);
  const int digits = step.digits_in(segment);
  const int granule_log2 = __ffs(output.granule) - 1;
  std::int64_t carry = step.segment_start(segment);
  for (int first = 0; first < digits; first += Threads) {
    const int digit = first + threadIdx.x;
    const int part = segment * step.digits + digit;
    const std::int64_t count = digit < digits ? totals.counts[part] : 0;
    const auto [before, total] = block_sum<Threads>(count);
    const std::int64_t start = carry + before;
    carry += total;
    if (digit < digits) {
      const std::int64_t first_granule = (start + output.phase + output.granule - 1) >> granule_log2;
      const std::int64_t fitting =
          larger<std::int64_t>(((start + count + output.phase) >> granule_log2) - first_granule, 0);
      step.part_starts[part] = start;
      output.run_cursors[part] = start;
      output.granule_cursors[part] = fitting << 32 | first_granule;
      output.odd_counts[part] = 0;
      totals.counts[part] = 0;
    }
    __syncthreads();  // block_sum is free again.
  }
  if (segment != 0 || threadIdx.x != 0) return;
  step.part_starts[step.parts] = step.size;
  *output.crowded = static_cast<std::int64_t>(*totals.crowding) > step.size / 16;
  *totals.crowding = 0;
  *output.tickets = 0;
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
