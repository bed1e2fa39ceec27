// The graph that a command makes when it is given no file.
#pragma once

#include "cli/job.hpp"
#include "io/edge_list.hpp"

namespace lanewise::cli {

enum class graph_family : std::uint8_t { rmat, small_world, grid };

std::string_view name_of(graph_family family) noexcept;

class graph_generator {
 public:
  void declare(options& arguments);

  /// Throws for flags that do not go together.
  void settle(const common_flags& flags) const;

  graph_family family() const noexcept { return family_.value_or(graph_family::rmat); }

  /// Describes it as the job's input. Its ids count from 0.
  io::edge_list generate(job& work, const common_flags& flags) const;

 private:
  std::optional<graph_family> family_;
  std::optional<std::int64_t> edge_factor_;
  std::optional<double> rewired_;
};

}  // namespace lanewise::cli
