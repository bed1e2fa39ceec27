// The first two kernels of a partition: a histogram of the keys, and a scan that turns it into offsets.
// three_kernels.cu and block_reservation.cu differ in the third, which moves the keys.
#pragma once

#include <lanewise/detail/block_scan.cuh>

#include "patterns/partition/teaching.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

/// Each block counts a segment of the keys in shared memory, as histogram/private_shared.cu does.
template <class Key>
__global__ void count_partitions(const Key* keys, std::int64_t size, int tile, selector partition_of, counter* counts) {
  unsigned* own = dynamic_shared<unsigned>();
  for (unsigned part = threadIdx.x; part < partition_of.partitions; part += blockDim.x) own[part] = 0;
  __syncthreads();  // The block's counts are cleared.

  const std::int64_t segment = tile * blockDim.x;
  const std::int64_t first = segment * blockIdx.x;
  const std::int64_t end = smaller(first + segment, size);
  for (std::int64_t i = first + threadIdx.x; i < end; i += blockDim.x) atomicAdd(&own[partition_of(keys[i])], 1U);
  __syncthreads();  // The block's keys are counted.

  for (unsigned part = threadIdx.x; part < partition_of.partitions; part += blockDim.x) {
    if (own[part] > 0) atomicAdd(&counts[part], counter{own[part]});
  }
}

/// One block scans the counts in place, exclusively, with a chunk for each thread. `offsets` gets a copy.
template <int Threads>
__global__ void scan_counts(counter* counts, unsigned size, std::int64_t* offsets) {
  const unsigned chunk = divide_up(size, Threads);
  const unsigned first = threadIdx.x * chunk;
  const unsigned end = smaller(first + chunk, size);
  counter total = 0;
  for (unsigned part = first; part < end; ++part) total += counts[part];

  counter offset = block_sum<Threads>(total).before;
  for (unsigned part = first; part < end; ++part) {
    const counter count = counts[part];
    counts[part] = offset;
    offsets[part] = static_cast<std::int64_t>(offset);
    offset += count;
  }
}

/// Writes the problem's offsets, and returns a cursor for each partition that starts at its offset.
template <class Key>
counter* find_offsets(call& run, const problem& job, const Key* keys, int threads, int tile) {
  constexpr int scan_threads = 256;
  const auto partitions = static_cast<int>(job.select.partitions);
  auto* cursors = cleared_scratch<counter>(run, partitions + 1);
  launch(run, count_partitions<Key>, {divide_up(job.size, threads * tile), threads, bytes_of<unsigned>(partitions)},
         keys, job.size, tile, job.select, cursors);
  launch(run, scan_counts<scan_threads>, {1, scan_threads}, cursors, partitions + 1, job.offsets);
  return cursors;
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
