// A matrix from a table of text that has all its items. docs/sparse_files.md has the rules.
#pragma once

#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

/// False for Matrix Market, for a graph, and for what may yet turn out to have a banner under its comments.
bool is_dense_text(const input_file& file);

/// Always of two axes. Leaves out the index of pandas, and refuses a list of entries.
array read_dense_text(input_file& file, std::vector<std::string>& notes, progress* meter = nullptr);

}  // namespace lanewise::io
