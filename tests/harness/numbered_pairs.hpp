// A sort of u32 pairs that are too many for the host to hold copies of. Each value is the low word of its position and
// each key a hash of that position, so a pair can be checked alone.
#pragma once

#include <lanewise/context.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace lanewise::tests {

/// Fills arrays on the device, of up to 2^33 items.
void number_pairs(const context& ctx, std::span<std::uint32_t> keys, std::span<std::uint32_t> values);

/// What shows that these are not those pairs after a stable sort, or nothing.
std::string fault_in_sorted_pairs(const context& ctx, std::span<const std::uint32_t> keys,
                                  std::span<const std::uint32_t> values);

}  // namespace lanewise::tests
