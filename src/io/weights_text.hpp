// Weights are seldom exported. People type them, or paste them from a program.
#pragma once

#include <string>
#include <string_view>

namespace lanewise::io {

/// The text as a plain table: fractions such as 1/9 are worked out, and the brackets of Python, NumPy and MATLAB give
/// way to a line for each row. Refuses a row of empty cells among the weights, which a table would pass over.
std::string plain_weights(std::string_view file, std::string_view text);

}  // namespace lanewise::io
