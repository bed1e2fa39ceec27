#pragma once

#include <string>
#include <vector>

namespace lanewise::cli::report {

/// A file's plain lines as HTML, with spans of the classes "comment", "literal", "keyword" and "cuda".
std::vector<std::string> highlighted(const std::vector<std::string>& lines);

}  // namespace lanewise::cli::report
