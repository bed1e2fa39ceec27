// What `lanewise bfs` writes and prints, in the input's own ids.
#pragma once

#include "cli/json.hpp"
#include "io/edge_list.hpp"
#include "io/output_file.hpp"

namespace lanewise::cli {

struct search_result {
  const io::vertex_ids& ids;
  std::int32_t source;
  std::span<const std::int32_t> distances;
  std::span<const std::int32_t> parents;

  /// A row of vertex, distance and parent for each vertex. Text has a header.
  void write(io::output_file& file, io::progress* meter) const;

  void describe(json& report) const;

  /// The size of each level, and how many vertices were reached in that `time`.
  std::string summary(std::string_view time) const;
};

/// Throws if that file's format cannot hold the ids.
void check_ids_fit(const io::output_file& file, const io::vertex_ids& ids);

}  // namespace lanewise::cli
