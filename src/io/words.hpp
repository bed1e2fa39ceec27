// Pieces of messages and summaries.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::io {

[[noreturn]] void throw_file_error(std::string_view file, std::int64_t line, const std::string& problem);

/// Throws a lanewise::error that reads "file: problem".
template <class... Parts>
[[noreturn]] void refuse(std::string_view file, fmt::format_string<Parts...> problem, Parts&&... parts) {
  throw_file_error(file, 0, fmt::format(problem, std::forward<Parts>(parts)...));
}

/// The same with "file:line: problem".
template <class... Parts>
[[noreturn]] void refuse_line(std::string_view file, std::int64_t line, fmt::format_string<Parts...> problem,
                              Parts&&... parts) {
  throw_file_error(file, line, fmt::format(problem, std::forward<Parts>(parts)...));
}

/// Throws a failure of the library again, with `file` in place of the C++ function that its message begins with.
[[noreturn]] void refuse_in_place_of(std::string_view file, const std::exception& failure);

/// In single quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::int64_t count, std::string_view noun);

/// As Python writes it: "()", "(3,)", "(3, 4)".
std::string shape_text(std::span<const std::int64_t> extents);

/// "512 bytes", "1.5 GiB".
std::string bytes_text(std::uint64_t bytes);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// Adds `item` to a list that has commas between its items.
void append_listed(std::string& list, std::string_view item);

}  // namespace lanewise::io
