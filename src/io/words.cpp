#include "io/words.hpp"

#include <lanewise/error.hpp>

namespace lanewise::io {

void throw_file_error(std::string_view file, std::int64_t line, const std::string& problem) {
  throw error(line > 0 ? fmt::format("{}:{}: {}", file, line, problem) : fmt::format("{}: {}", file, problem));
}

void refuse_in_place_of(std::string_view file, const std::exception& failure) {
  const std::string_view text = failure.what();
  const std::size_t colon = text.find(": ");
  refuse(file, "{}", colon == std::string_view::npos ? text : text.substr(colon + 2));
}

std::string in_quotes(std::string_view text) {
  std::size_t kept = 60;
  if (text.size() <= kept) return fmt::format("'{}'", text);
  while (kept > 0 && (text[kept] & 0xC0) == 0x80) --kept;  // Not inside a UTF-8 sequence.
  return fmt::format("'{}...'", text.substr(0, kept));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shape_text(std::span<const std::int64_t> extents) {
  std::string list;
  for (const std::int64_t extent : extents) append_listed(list, std::to_string(extent));
  return fmt::format("({}{})", list, extents.size() == 1 ? "," : "");
}

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1024) return counted(static_cast<std::int64_t>(bytes), "byte");
  double amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1024; ++prefix) amount /= 1024;
  return fmt::format("{:.1f} {}iB", amount, *prefix);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

void append_listed(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

}  // namespace lanewise::io
