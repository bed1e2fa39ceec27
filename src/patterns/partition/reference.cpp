// The serial oracle for partition: a counting sort, which happens to be stable.
#include <algorithm>
#include <numeric>

#include "patterns/partition/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition {
namespace {

template <class Key>
void counting_sort(const problem& job, const route& path, std::int64_t* cursors) {
  const selector& select = job.select;
  const auto* keys = static_cast<const Key*>(path.from(0).keys);
  const auto* values = static_cast<const std::byte*>(path.from(0).values);
  const auto partition_of = [&](std::uint64_t bits) {
    return ((select.hash ? mix_bits(bits) : bits) >> select.start_bit) % select.partitions;
  };

  std::fill_n(job.offsets, select.partitions + 1, 0);
  for (std::int64_t index = 0; index < job.size; ++index) ++job.offsets[partition_of(keys[index]) + 1];
  std::partial_sum(job.offsets, job.offsets + select.partitions + 1, job.offsets);

  std::copy_n(job.offsets, select.partitions, cursors);
  for (std::int64_t index = 0; index < job.size; ++index) {
    const std::int64_t place = cursors[partition_of(keys[index])]++;
    static_cast<Key*>(job.out.keys)[place] = keys[index];
    std::copy_n(values + index * job.value_bytes, job.value_bytes,
                static_cast<std::byte*>(job.out.values) + place * job.value_bytes);
  }
}

void solve(call& run, const problem& job) {
  const route path(run, job, 1);
  auto* cursors = run.scratch<std::int64_t>(job.select.partitions);
  if (run.sizing()) return;
  with_width(size_of(job.keys.type), [&]<class Key>(Key) { counting_sort<Key>(job, path, cursors); });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread counts, adds up the counts, then places each key.", .run = solve};

}  // namespace lanewise::patterns::partition
