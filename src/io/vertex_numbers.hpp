// From the ids that a file gives its vertices to numbers from 0.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/edge_list.hpp"

namespace lanewise::io {

/// `ends` has the id of each edge's source and then that of its target, and is spoilt. Fills in the graph's vertices,
/// sources and targets, in time and memory that do not depend on how large the ids are.
void number_vertices(std::string_view file, std::span<std::uint64_t> ends, edge_list& graph);

/// Refuses more vertices than a graph can have.
void check_vertex_count(std::string_view file, std::int64_t line, std::uint64_t count);

}  // namespace lanewise::io
