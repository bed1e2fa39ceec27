// What one warp-wide request costs.
#pragma once

#include <array>
#include <cstdint>

#include "sim/memory.hpp"
#include "sim/report.hpp"
#include "sim/threads.hpp"

namespace lanewise::sim {

struct request {
  access_kind kind;
  memory_kind space;
  unsigned width;  ///< Bytes for each lane: 1, 2, 4, 8 or 16.
  unsigned lanes;
  std::array<std::uintptr_t, lanes_per_warp> addresses;
};

void add_request(traffic& total, const request& made);

}  // namespace lanewise::sim
