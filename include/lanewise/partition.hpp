// Radix partition: groups keys by some of their bits, as a join or a shuffle does. See docs/partition.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise {

inline constexpr std::int64_t max_partitions = std::int64_t{1} << 20;

/// A key's bits, zero-extended to 64, go to partition `(bits >> start_bit) % partitions`.
struct partition_options {
  std::int64_t partitions = 0;  ///< From 1 to `max_partitions`; need not be a power of two.
  int start_bit = 0;            ///< Below the key's width, or below 64 with `hash`.
  bool hash = false;            ///< First mixes the bits with MurmurHash3's 64-bit finaliser. This never changes.
  bool stable = false;          ///< Keeps the keys of each partition in their order, and takes longer.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// Partition p ends up in keys_out[offsets[p]] to keys_out[offsets[p + 1] - 1], in an order that may vary from run to
/// run unless `stable` is set. `offsets` has `partitions + 1` items of i64 or u64. Outputs are dense; inputs may have
/// any strides. `keys_out` may be `keys` itself.
void partition(const context& ctx, const any_const_view& keys, const any_view& keys_out, const any_view& offsets,
               const partition_options& options);

/// Moves a value of any type with each key. `values_out` may be `values` itself.
void partition_pairs(const context& ctx, const any_const_view& keys, const any_const_view& values,
                     const any_view& keys_out, const any_view& values_out, const any_view& offsets,
                     const partition_options& options);

/// The `.workspace` that the same call to `partition` needs.
std::size_t partition_workspace_bytes(const context& ctx, const any_const_view& keys, const any_view& keys_out,
                                      const any_view& offsets, const partition_options& options);

/// The `.workspace` that the same call to `partition_pairs` needs.
std::size_t partition_pairs_workspace_bytes(const context& ctx, const any_const_view& keys,
                                            const any_const_view& values, const any_view& keys_out,
                                            const any_view& values_out, const any_view& offsets,
                                            const partition_options& options);

}  // namespace lanewise
