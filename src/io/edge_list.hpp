// Graphs from files: edge lists as SNAP, KONECT and CSV give them, DIMACS, and Matrix Market. docs/sparse_files.md has
// the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"

namespace lanewise::io {

/// What a file calls its vertices. The library counts them from 0, in the order of these ids.
struct vertex_ids {
  std::int64_t count = 0;
  std::uint64_t first = 0;              ///< The least.
  std::vector<std::uint64_t> listed{};  ///< In rising order. Empty if the ids have no gaps.

  std::uint64_t id_of(std::int64_t vertex) const { return listed.empty() ? first + vertex : listed[vertex]; }

  /// None if the file has no such vertex.
  std::optional<std::int32_t> vertex_of(std::uint64_t id) const;
};

enum class direction : std::uint8_t { unstated, directed, undirected };

std::string_view name_of(direction stated) noexcept;

struct edge_list {
  std::string_view format{};               ///< "edge list", "SNAP", "KONECT", "DIMACS", "Matrix Market" or "npy".
  direction stated = direction::unstated;  ///< What the file says of itself.
  vertex_ids vertices{};
  /// From 0, with repeats and loops as the file has them. A symmetric matrix gives both of its triangles, and
  /// an undirected edge among directed ones both of its ways.
  std::vector<std::int32_t> sources{}, targets{};
  std::vector<std::string> notes{};  ///< Choices that the user should hear of.
  bool passes_columns = false;       ///< It is a table, with more in it than the edges' ends.
};

/// Whatever is left out is worked out from the text.
struct edge_options {
  std::string source_column{};  ///< A name, or an index from 0. Give both columns or neither.
  std::string target_column{};
  char delimiter = 0;  ///< ' ' stands for any run of spaces and tabs.
  std::int64_t skip_rows = 0;
};

/// Whether the file says that it is a graph: by a header of SNAP, KONECT or DIMACS, by the names of its columns, or by
/// its own name. Bare pairs of numbers do not.
bool is_edge_list(const input_file& file);

edge_list read_edge_list(input_file& file, const edge_options& options = {}, progress* meter = nullptr);

}  // namespace lanewise::io
