// Partition on the CPU: one pass of cpu_split.hpp, which moves keys through small buffers. Past a few thousand
// partitions those would leave the cache, so a first pass splits by the upper half of the partition's number and a
// second by the lower. Each pass keeps the keys' order, so the result is stable whether or not that was asked for.
#include <bit>

#include "patterns/cpu_split.hpp"
#include "patterns/partition/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::partition {
namespace {

constexpr int widest_pass = 4096;

/// The digit of partition p is `(p >> shift) - base`.
struct digit_rule {
  const problem& job;
  int shift;
  std::uint32_t base;

  void operator()(const void* block, int count, digit* digits) const {
    with_width(size_of(job.keys.type), [&]<class Key>(Key) {
      vectorized([=, keys = static_cast<const Key*>(block), select = job.select, drop = shift, lowest = base] {
        const auto fill = [&](auto partition_of) {
          for (int index = 0; index < count; ++index) digits[index] = (partition_of(keys[index]) >> drop) - lowest;
        };
        if (select.is_mask()) return fill([&](Key key) { return select.by_mask(key); });
        if (select.hash) return fill([&](Key key) { return select.by_hash(key); });
        fill([&](Key key) { return select.by_remainder(key); });
      });
    });
  }
};

void solve(call& run, const problem& job) {
  const int partitions = static_cast<int>(job.select.partitions);
  const int low_bits = partitions <= widest_pass ? 0 : static_cast<int>(std::bit_width(job.select.partitions - 1)) / 2;
  const int groups = divide_up(partitions, 1 << low_bits);
  const int threads = threads_for(run, job.size);
  const route path(run, job, low_bits == 0 ? 1 : 2);
  const splitter work(run, job.size, size_of(job.keys.type), job.value_bytes, threads, larger(groups, 1 << low_bits));
  std::int64_t* bounds = low_bits == 0 ? job.offsets : run.scratch<std::int64_t>(groups + 1);
  if (run.sizing()) return;

  const auto split = [&](int pass, std::int64_t first, std::int64_t end, const digit_rule& rule, int fanout,
                         std::int64_t* offsets, int shares, int worker) {
    const int field_start = job.select.is_mask() ? job.select.start_bit + rule.shift : -1;
    work.split(
        {path.from(pass), path.to(pass), first, end, fanout, splitter::digit_finder(&rule), offsets, field_start},
        shares, worker);
  };
  split(0, 0, job.size, {job, low_bits, 0}, groups, bounds, threads, 0);
  bounds[groups] = job.offsets[partitions] = job.size;
  if (low_bits == 0) return;

  // One thread splits each group, except that all share a group which skewed keys have made large.
  const auto shares_for = [&](std::int64_t group) {
    const std::int64_t size = bounds[group + 1] - bounds[group];
    return size > job.size / (4 * threads) ? threads_for(run, size) : 1;
  };
  const auto split_group = [&](std::int64_t group, int worker) {
    const auto base = static_cast<std::uint32_t>(group << low_bits);
    const int fanout = smaller<int>(1 << low_bits, partitions - base);
    split(1, bounds[group], bounds[group + 1], {job, 0, base}, fanout, job.offsets + base, shares_for(group), worker);
  };
  for_each_task(threads, groups, [&](std::int64_t group, int worker) {
    if (shares_for(group) == 1) split_group(group, worker);
  });
  for (int group = 0; group < groups; ++group) {
    if (shares_for(group) > 1) split_group(group, 0);
  }
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads count, then move keys through cache-line buffers with streaming stores.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::partition
