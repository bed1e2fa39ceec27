// A breadth-first search, as the variants get it.
#pragma once

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::bfs {

inline constexpr std::int32_t unreached = -1;

/// Each vertex's neighbours are in rising order, with none twice.
struct neighbour_lists {
  const std::int64_t* offsets = nullptr;
  const std::int32_t* neighbours = nullptr;
};

struct problem {
  std::int32_t vertices = 0;  ///< At least 1.
  std::int64_t arcs = 0;      ///< The items of either `neighbours`.
  neighbour_lists outgoing{};
  neighbour_lists incoming{};
  std::int32_t source = 0;
  std::int32_t* distances = nullptr;
  std::int32_t* parents = nullptr;  ///< Null if they are not wanted.
  rung_options rung{};
};

}  // namespace lanewise::patterns::bfs
