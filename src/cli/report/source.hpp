// Users' source code and names, made safe to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report.hpp"

namespace lanewise::cli::report {

/// One line of valid UTF-8. Tabs become spaces, and what could steer a terminal or reorder the text becomes U+FFFD.
std::string plain(std::string_view text);

/// The columns that plain text takes in a terminal.
std::size_t width_of(std::string_view text);

/// Plain text, cut short with "..." if it is wider.
std::string fitted(std::string_view text, std::size_t width);

/// Empty if the report has no such file.
std::string_view path_of(const sim::report& results, int file);

/// The files of a report, as plain lines. A place that they do not have gives empty text.
class sources {
 public:
  explicit sources(const sim::report& results);

  std::string path(int file) const { return plain(path_of(results_, file)); }
  const std::vector<std::string>& lines(int file) const;
  std::string_view text(sim::source_line at) const;

  /// "scan.cu:14".
  std::string place(sim::source_line at) const;

 private:
  const sim::report& results_;
  std::vector<std::vector<std::string>> files_;
};

}  // namespace lanewise::cli::report
