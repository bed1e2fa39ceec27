// Reservation by block: a block counts its keys again, reserves a range in each partition with one global atomic, and
// hands out the places in those ranges with atomics in shared memory. Its keys of one partition now land side by side.
// But they are still written one at a time, into sectors that fill in pieces. The tuned kernel writes whole sectors.
#include "patterns/partition/three_kernels.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {
namespace {

constexpr int bytes_per_partition = sizeof(counter) + sizeof(unsigned);

template <class Key>
__global__ void place_by_block(const Key* keys, std::int64_t size, int tile, selector partition_of, counter* cursors,
                               Key* out) {
  const unsigned partitions = partition_of.partitions;
  counter* starts = dynamic_shared<counter>();
  auto* taken = reinterpret_cast<unsigned*>(starts + partitions);
  for (unsigned part = threadIdx.x; part < partitions; part += blockDim.x) taken[part] = 0;
  __syncthreads();  // The block's counts are cleared.

  const std::int64_t segment = tile * blockDim.x;
  const std::int64_t first = segment * blockIdx.x;
  const std::int64_t end = smaller(first + segment, size);
  for (std::int64_t i = first + threadIdx.x; i < end; i += blockDim.x) atomicAdd(&taken[partition_of(keys[i])], 1U);
  __syncthreads();  // The block's keys are counted.

  for (unsigned part = threadIdx.x; part < partitions; part += blockDim.x) {
    if (taken[part] > 0) starts[part] = atomicAdd(&cursors[part], counter{taken[part]});
    taken[part] = 0;
  }
  __syncthreads();  // The ranges are reserved, and none of their places is taken.

  for (std::int64_t i = first + threadIdx.x; i < end; i += blockDim.x) {
    const Key key = keys[i];
    const unsigned part = partition_of(key);
    const counter place = starts[part] + atomicAdd(&taken[part], 1U);
    out[place] = key;
  }
}

const char* declines(const device_limits& limits, const problem& job) {
  return unmet(job, {fits_shared_memory(limits, job.select.partitions, bytes_per_partition),
                     "it takes as many partitions as fit in shared memory, which holds at least 5,000"});
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 512);
  const int tile = tile_or(job.rung, 16);
  const launch_shape grid{divide_up(job.size, threads * tile), threads,
                          static_cast<int>(job.select.partitions) * bytes_per_partition};
  with_arrays(run, job, [&]<class Key>(const Key* keys, Key* out) {
    counter* cursors = find_offsets(run, job, keys, threads, tile);
    launch(run, place_by_block<Key>, grid, keys, job.size, tile, job.select, cursors, out);
  });
}

}  // namespace

extern const variant<problem> block_reservation{
    .name = "block_reservation",
    .idea = "A block reserves its places in each partition with one global atomic.",
    .improves_on = "three_kernels",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
