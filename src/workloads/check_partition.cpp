// The order within a partition is free, so outputs cannot be compared item by item. But if the offsets rise from 0 to
// n, each key lies in its own partition, and the pairs that come out are those that went in, then the offsets and the
// contents of every partition are the reference's. A stable partition is then a stable sort by partition.
#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "workloads/arrangement.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;
using patterns::mix_bits;

std::vector<std::uint64_t> partitions_of(const items& keys, const partition_options& options) {
  const auto partitions = static_cast<std::uint64_t>(options.partitions);
  const bool power_of_two = (partitions & (partitions - 1)) == 0;
  std::vector<std::uint64_t> numbers = keys.bits();
  for (std::uint64_t& key : numbers) {
    const std::uint64_t bits = (options.hash ? mix_bits(key) : key) >> options.start_bit;
    key = power_of_two ? bits & (partitions - 1) : bits % partitions;
  }
  return numbers;
}

std::string fault_in_offsets(std::span<const std::int64_t> offsets, std::int64_t size) {
  if (offsets.front() != 0) return message("offsets[0] is ", offsets.front(), " but should be 0");
  for (std::size_t index = 1; index < offsets.size(); ++index) {
    if (offsets[index] >= offsets[index - 1] && offsets[index] <= size) continue;
    return message("offsets[", index, "] is ", offsets[index], " but should be from ", offsets[index - 1], " to ",
                   size);
  }
  if (offsets.back() == size) return {};
  return message("offsets[", offsets.size() - 1, "] is ", offsets.back(), " but should be ", size);
}

verdict check_places(const items& keys, std::span<const std::int64_t> offsets, const partition_options& options) {
  findings found("keys_out");
  for_pieces(keys.size, chunk, [&](std::int64_t first, std::int64_t count) {
    std::uint64_t here = std::ranges::upper_bound(offsets, first) - offsets.begin() - 1;
    std::int64_t position = first;
    for (const std::uint64_t own : partitions_of(keys.part(first, count), options)) {
      while (offsets[here + 1] <= position) ++here;
      if (own != here) {
        const std::uint64_t key = keys.part(position, 1).bits().front();
        return found.fail(position, message("keys_out[", position, "] has the bits ", key, " of partition ", own,
                                            " but lies in partition ", here, ", which starts at ", offsets[here]));
      }
      ++position;
    }
  });
  return found.result();
}

}  // namespace

verdict check_partition(const any_const_view& keys, const any_const_view& values, const any_const_view& keys_out,
                        const any_const_view& values_out, const any_const_view& offsets,
                        const partition_options& options) {
  const std::span starts(static_cast<const std::int64_t*>(offsets.data()), offsets.size());
  if (std::string fault = fault_in_offsets(starts, keys.size()); !fault.empty()) return {false, 0, std::move(fault)};

  const dense_items before(keys);
  const dense_items after(keys_out);
  if (verdict places = check_places(after, starts, options); !places.passed) return places;

  const dense_items values_before(values);
  const dense_items values_after(values_out);
  const pairs in{before, values_before};
  const pairs out{after, values_after};
  if (std::string fault = fault_in_contents(in, out); !fault.empty()) return {false, 0, std::move(fault)};
  if (!options.stable) return {};

  const std::int64_t place =
      first_unstable<std::uint64_t>(in, out, [&](const items& some) { return partitions_of(some, options); });
  if (place == out.size()) return {};
  return {false, 0, message("not stable: keys_out[", place, "] came in after a key that follows it in its partition")};
}

}  // namespace lanewise::workloads
