// Three kernels: count the keys of each partition, scan the counts into offsets (both in three_kernels.cuh), and let
// each key take the next place in its partition with a global atomic. Every key queues at one of a few cursors, and
// then writes a sector of its own. block_reservation.cu makes one atomic for all of a block's keys in a partition.
#include "patterns/partition/three_kernels.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {
namespace {

template <class Key>
__global__ void place_each_key(const Key* keys, std::int64_t size, selector partition_of, counter* cursors, Key* out) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) {
    const Key key = keys[i];
    const counter place = atomicAdd(&cursors[partition_of(key)], counter{1});
    out[place] = key;
  }
}

const char* declines(const device_limits& limits, const problem& job) {
  return unmet(job, {fits_shared_memory(limits, job.select.partitions, sizeof(unsigned)),
                     "it takes as many partitions as fit in shared memory, which holds at least 16,000"});
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 512);
  with_arrays(run, job, [&]<class Key>(const Key* keys, Key* out) {
    counter* cursors = find_offsets(run, job, keys, threads, tile_or(job.rung, 16));
    launch(run, place_each_key<Key>, {divide_up(job.size, threads), threads}, keys, job.size, job.select, cursors, out);
  });
}

}  // namespace

extern const variant<problem> three_kernels{
    .name = "three_kernels",
    .idea = "A histogram, a scan of it, and a global atomic that places each key.",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
