// The ladders: which implementations of each pattern this build has.
#pragma once

#include <lanewise/context.hpp>

#include <string_view>
#include <vector>

namespace lanewise {

struct variant_info {
  std::string_view name;  ///< What the `.variant` option takes. "tuned" is the default on every device.
  device_kind device;
  std::string_view idea;         ///< One line.
  std::string_view improves_on;  ///< The rung below on the same device, or empty.
  bool takes_block_size;
  bool takes_tile;
};

std::vector<std::string_view> pattern_names();

/// From the lowest rung up, for each device. Throws value_error for an unknown pattern.
std::vector<variant_info> variants(std::string_view pattern);

}  // namespace lanewise
