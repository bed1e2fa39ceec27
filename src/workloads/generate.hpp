// Inputs for the CLI, the tests and the benchmarks.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/array.hpp"

namespace lanewise::workloads {

enum class distribution : std::uint8_t {
  uniform,   ///< Integers over the whole type; floats from 0 up to 1.
  shuffled,  ///< 0 to n - 1 in a random order, wrapped to the type.
  zipf,      ///< The k-th commonest value comes with a chance in proportion to 1 / k. Spread like `uniform`.
  constant,  ///< One value, never zero.
  sorted,    ///< Spread like `uniform`, in rising order.
  reversed,  ///< The items of `sorted`, in falling order.
  few,       ///< 16 distinct random values, equally likely.
  normal,    ///< A bell. Floats have mean 0 and deviation 1; integers, the middle and a 16th of the type's range.
  skewed,    ///< The AND of four `uniform` draws, so that one bit in 16 is set.
};

inline constexpr distribution all_distributions[] = {
    distribution::uniform,  distribution::shuffled, distribution::zipf,   distribution::constant, distribution::sorted,
    distribution::reversed, distribution::few,      distribution::normal, distribution::skewed};

std::string_view name_of(distribution spread) noexcept;

/// In host memory. The same arguments give the same items on every machine, with any number of threads.
array generate(dtype type, const shape& extents, distribution spread = distribution::uniform, std::uint64_t seed = 1);

}  // namespace lanewise::workloads
