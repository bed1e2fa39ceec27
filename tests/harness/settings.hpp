// The environment variables that steer the conformance suite. docs/testing.md lists them.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise::tests {

struct settings {
  std::uint64_t seed;
  std::uint64_t every;     ///< Runs about one case in this many.
  std::int64_t max_items;  ///< Leaves out cases with a larger array. Zero leaves the choice to the device.
  std::string only;        ///< Runs only the cases whose description has this text.
  unsigned hang_seconds;   ///< One case may take this long before the program gives up and names it.
  bool exact_memory;       ///< Each array gets an allocation that ends where it does, for a sanitizer to watch.
  bool huge;
  bool needs_gpu;  ///< A missing GPU is then a failure, and not a reason to skip.
};

const settings& chosen_settings();

}  // namespace lanewise::tests
