// A breadth-first search, as the variants get it.
#pragma once

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::bfs {

inline constexpr std::int32_t unreached = -1;

/// One vertex's neighbours, for a range-based loop.
struct neighbour_range {
  const std::int32_t* first;
  const std::int32_t* last;

  LANEWISE_HOST_DEVICE const std::int32_t* begin() const { return first; }
  LANEWISE_HOST_DEVICE const std::int32_t* end() const { return last; }
};

/// Each vertex's neighbours are in rising order, with none twice.
struct neighbour_lists {
  const std::int64_t* offsets = nullptr;
  const std::int32_t* neighbours = nullptr;

  LANEWISE_HOST_DEVICE std::int64_t degree(std::int64_t vertex) const { return offsets[vertex + 1] - offsets[vertex]; }

  LANEWISE_HOST_DEVICE neighbour_range of(std::int64_t vertex) const {
    return {neighbours + offsets[vertex], neighbours + offsets[vertex + 1]};
  }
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
