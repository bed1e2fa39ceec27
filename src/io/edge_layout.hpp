// Finds the edges in a table: its delimiter, its header, and the columns of the sources and the targets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/edge_list.hpp"

namespace lanewise::io {

struct edge_layout {
  char delimiter = ' ';
  std::int64_t first_line = 0;  ///< Of the edges.
  std::size_t source_column = 0;
  std::size_t target_column = 1;
  bool bare = false;                              ///< It has no header, and the user named no column.
  std::optional<std::size_t> direction_column{};  ///< Gephi's "Type".
  bool passes_columns = false;                    ///< Some that are not empty go unread.
  std::vector<std::string> notes{};
};

/// Judges by the first thousand rows. `format` is "SNAP", "KONECT" or empty.
edge_layout find_edge_layout(std::string_view file, const std::string& text, const edge_options& options,
                             std::string_view format);

/// Whether it has columns of whole numbers with names such as "source" and "target".
bool names_edge_columns(const std::string& text);

}  // namespace lanewise::io
