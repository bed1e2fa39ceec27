#include "cli/summary.hpp"

#include <algorithm>

#include "io/numbers.hpp"
#include "io/words.hpp"

namespace lanewise::cli {
namespace {

constexpr std::int64_t shown_whole = 32;
constexpr std::int64_t shown_at_each_end = 5;

}  // namespace

std::string items_text(const array& items, std::int64_t first, std::int64_t end) {
  std::string text;
  for (std::int64_t index = first; index < end; ++index) {
    if (index > first) text += ' ';
    io::append_item(text, items, index);
  }
  return text;
}

std::string array_summary(const array& items) {
  const std::string kind = fmt::format("{}, shape {}", name_of(items.type()), io::shape_text(items.extents()));
  if (items.size() == 0) return fmt::format("(empty: {})\n", kind);
  const std::int64_t length = items.extents().empty() ? 1 : items.extents().back();
  const std::int64_t lines = items.size() / length;
  std::string text;
  for (std::int64_t line = 0; line < lines; ++line) {
    if (lines > shown_whole && line == shown_at_each_end) {
      text += "...\n";
      line = lines - shown_at_each_end;
    }
    const std::int64_t first = line * length;
    const std::int64_t end = first + length;
    text += length <= shown_whole ? items_text(items, first, end)
                                  : items_text(items, first, first + shown_at_each_end) + " ... " +
                                        items_text(items, end - shown_at_each_end, end);
    text += '\n';
  }
  if (std::max(lines, length) > shown_whole) text += fmt::format("({}; -o FILE writes it all)\n", kind);
  return text;
}

void describe_array(json& report, const array& items) {
  constexpr std::int64_t most = 1 << 16;
  report.set("dtype", name_of(items.type()));
  report.set("shape", items.extents());
  report.set("values", json::first_items(items, most));
  report.set("truncated", items.size() > most);
}

std::string table_text(const table& rows, bool numbers) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      text.append(numbers ? padding : "").append(row[column]).append(numbers ? "" : padding).append("  ");
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace lanewise::cli
