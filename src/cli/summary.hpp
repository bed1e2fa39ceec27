// Short views of results, for stdout and for `--json`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "runtime/array.hpp"

namespace lanewise::cli {

/// The most rows that a summary lists.
inline constexpr std::int64_t max_listed = 1024;

/// The items from `first` up to `end`, with spaces between them.
std::string items_text(const array& items, std::int64_t first, std::int64_t end);

/// One line for each line along the last axis; of many lines or items, only the first and the last few.
std::string array_summary(const array& items);

/// Sets "dtype", "shape", "values" (flat, and at most the first 2^16) and "truncated".
void describe_array(json& report, const array& items);

using table = std::vector<std::vector<std::string>>;

/// In columns, which are flush right if they hold `numbers`.
std::string table_text(const table& rows, bool numbers);

}  // namespace lanewise::cli
