// Graphs in the formats of the DIMACS challenges.
#pragma once

#include "io/edge_list.hpp"
#include "io/line_scanner.hpp"

namespace lanewise::io {

/// Both take a scanner at the top of the text, with spaces for its delimiter.
bool is_dimacs(line_scanner lines);

edge_list read_dimacs(std::string_view file, line_scanner lines);

}  // namespace lanewise::io
