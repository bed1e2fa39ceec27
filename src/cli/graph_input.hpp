// How a command reads a graph from a file.
#pragma once

#include "cli/job.hpp"
#include "io/edge_list.hpp"

namespace lanewise::cli {

class graph_input {
 public:
  /// Declares the common flags too, as a graph has them. Call it after the command's own.
  void declare(options& arguments, common_flags& flags);

  /// From the file that the flags name. Passes its notes on, and describes it as the job's input.
  io::edge_list read(job& work, const common_flags& flags) const;

 private:
  io::edge_options options_;
};

/// `--source-column` and `--target-column`.
void declare_edge_columns(options& arguments, io::edge_options& chosen);

}  // namespace lanewise::cli
