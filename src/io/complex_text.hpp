// Complex numbers as text, in the form that Python and NumPy use: 1.5-2j.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace lanewise::io {

/// "1.5-2j", "(1.5-2j)", "1.5-2i" or "2j". None for anything else, such as a real number.
std::optional<std::complex<double>> complex_number_in(std::string_view text);

/// Appends the shortest text that reads back as the same item of c64 or c128.
void append_complex_item(std::string& text, const array& items, std::int64_t index);

}  // namespace lanewise::io
