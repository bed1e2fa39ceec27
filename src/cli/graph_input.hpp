// How a command reads a graph from a file.
#pragma once

#include "cli/job.hpp"
#include "io/edge_list.hpp"

namespace lanewise::cli {

/// `--source-column` and `--target-column`.
struct edge_columns {
  std::string source, target;

  void declare(options& arguments);

  /// Throws unless both are given, or neither.
  io::edge_options with(const io::read_options& reading) const;
};

class graph_input {
 public:
  /// Declares the common flags too, as a graph has them. Call it after the command's own.
  void declare(options& arguments, common_flags& flags);

  /// From the file that the flags name. Passes its notes on, and describes it as the job's input.
  io::edge_list read(job& work, const common_flags& flags) const;

 private:
  edge_columns columns_;
};

}  // namespace lanewise::cli
