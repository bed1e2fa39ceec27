// The flags of `lanewise filter` that say which filter it is.
#pragma once

#include <lanewise/filter.hpp>

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"

namespace lanewise::cli {

std::string_view name_of(border mode);

/// After `settle`, just one of `radii`, `sigmas` and `kernel_path` is not empty.
struct filter_flags {
  std::vector<int> radii;
  std::vector<double> sigmas;
  std::string kernel_path;
  bool correlates = false;
  bool normalizes = false;
  bool channels = false;
  std::optional<border> mode;
  std::optional<double> fill;
  std::optional<double> truncate;

  void declare(options& arguments);

  /// Throws if the flags do not go together. Generated input needs none of them; the note that it returns then says so.
  std::optional<std::string> settle(const common_flags& common);

  filter_options to_options() const;
};

}  // namespace lanewise::cli
