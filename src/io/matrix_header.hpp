// The top of a Matrix Market file: its banner and its sizes.
#pragma once

#include "io/line_scanner.hpp"
#include "io/matrix_market.hpp"

namespace lanewise::io {

struct matrix_top {
  matrix_header header{};
  bool vector = false;  ///< The banner says so, and the file leaves out all columns.
  std::int64_t rows = 0;
  std::int64_t columns = 1;
  std::int64_t line = 0;  ///< Of the sizes.
};

/// Leaves the scanner after the sizes.
matrix_top read_matrix_top(std::string_view file, line_scanner& lines);

}  // namespace lanewise::io
