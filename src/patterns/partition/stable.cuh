// The stable partition: a sort by each key's partition, and then a search for where each one starts.
#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/partition/problem.hpp"
#include "patterns/sort/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
extern const variant<problem> tuned;
}

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

template <class Key>
__global__ void search_offsets(const Key* keys, std::int64_t size, const selector select, std::int64_t* offsets) {
  const unsigned partition = blockIdx.x * blockDim.x + threadIdx.x;
  if (partition > select.partitions) return;
  offsets[partition] = first_reached(0, size, [&](std::int64_t index) { return select(keys[index]) >= partition; });
}

inline void partition_stably(call& run, const problem& job) {
  if (job.size > 0) {
    const auto dense = [&](const source& in, void* out) {
      if (in.map.dense()) return in.data;
      in.gather_to(run, out);
      return static_cast<const void*>(out);
    };
    sort::tuned.run(run, {.size = job.size,
                          .key_bytes = size_of(job.keys.type),
                          .value_bytes = job.value_bytes,
                          .order = sort::key_order::of_partitions(job.select),
                          .segments = {nullptr, 1, job.size},
                          .in = {dense(job.keys, job.out.keys), dense(job.values, job.out.values)},
                          .out = job.out,
                          .rung = {}});
  }
  constexpr int threads = 64;
  with_width(size_of(job.keys.type), [&]<class Key>(Key) {
    launch(run, search_offsets<Key>, {divide_up(job.select.partitions + 1, threads), threads},
           static_cast<const Key*>(job.out.keys), job.size, job.select, job.offsets);
  });
}

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
