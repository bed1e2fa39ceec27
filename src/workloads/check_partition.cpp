// The order within a partition is free, so outputs cannot be compared item by item. But if the offsets rise from 0 to
// n, each key lies in its own partition, and the pairs that come out are those that went in, then the offsets and the
// contents of every partition are the reference's.
#include <atomic>

#include "patterns/partition/problem.hpp"
#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;
using patterns::partition::mix_bits;

/// The same for any order of the pairs. Other pairs give the same number by a chance of about 2^-64.
std::uint64_t fingerprint(const items& keys, const items& values) {
  std::atomic<std::uint64_t> total = 0;
  for_pieces(keys.size, chunk, [&](std::int64_t first, std::int64_t count) {
    std::vector<std::uint64_t> mixed = keys.part(first, count).bits();
    for (std::uint64_t& key : mixed) key = mix_bits(key + 0x9e3779b97f4a7c15);
    if (values.size > 0) {
      const std::vector<std::uint64_t> riders = values.part(first, count).bits();
      for (std::int64_t index = 0; index < count; ++index) mixed[index] = mix_bits(mixed[index] + riders[index]);
    }
    std::uint64_t sum = 0;
    for (const std::uint64_t pair : mixed) sum += pair;
    total += sum;
  });
  return total;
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
  const auto partitions = static_cast<std::uint64_t>(options.partitions);
  const bool power_of_two = (partitions & (partitions - 1)) == 0;
  findings found("keys_out");
  for_pieces(keys.size, chunk, [&](std::int64_t first, std::int64_t count) {
    std::uint64_t here = std::ranges::upper_bound(offsets, first) - offsets.begin() - 1;
    std::int64_t position = first;
    for (const std::uint64_t key : keys.part(first, count).bits()) {
      while (offsets[here + 1] <= position) ++here;
      const std::uint64_t bits = (options.hash ? mix_bits(key) : key) >> options.start_bit;
      const std::uint64_t own = power_of_two ? bits & (partitions - 1) : bits % partitions;
      if (own != here) {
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

  if (fingerprint(before, dense_items(values)) == fingerprint(after, dense_items(values_out))) return {};
  const bool keys_kept = fingerprint(before, {}) == fingerprint(after, {});
  return {false, 0,
          keys_kept ? "values_out does not hold each value beside its key"
                    : "keys_out does not hold each key once: some are lost, changed or repeated"};
}

}  // namespace lanewise::workloads
