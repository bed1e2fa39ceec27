// Segments for the cases that take them.
#pragma once

#include <algorithm>
#include <vector>

#include "bench/workbench.hpp"

namespace lanewise::bench {

/// A segment has at least k items with a chance of 1 / k, up to the longest. The mean is near ln(longest) + 0.6.
inline std::vector<std::int64_t> power_law_offsets(workbench& bench, std::int64_t size, std::int64_t longest) {
  const input random = bench.generated(dtype::u32, {size}, distribution::uniform, 3);
  const auto* draw = static_cast<const std::uint32_t*>(random.host.data());
  std::vector<std::int64_t> offsets{0};
  while (offsets.back() < size) offsets.push_back(std::min(size, offsets.back() + longest / (1 + *draw++ % longest)));
  return offsets;
}

}  // namespace lanewise::bench
