// Numbers to and from text.
#pragma once

#include <lanewise/dtype.hpp>

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace lanewise::io {

/// Rewrites a number as people write it ("+1.234,5", "1 000", "1D3") into the form that std::from_chars takes, given
/// its decimal mark. Empty if it is no such number. The result points into `text` or `storage`.
std::string_view plain_number(std::string_view text, char decimal_mark, std::string& storage);

/// With either decimal mark.
bool is_number(std::string_view text);

/// Whether a plain number is only digits, after its sign.
bool is_integer(std::string_view plain);

/// Stores a plain number as `type`. False if it is out of range, or a fraction for an integer type.
bool parse_number(std::string_view plain, dtype type, void* item);

/// Appends the shortest text that reads back as the same item. A float always looks like one: "1.0".
void append_item(std::string& text, const array& items, std::int64_t index);

std::string item_text(const array& items, std::int64_t index);

}  // namespace lanewise::io
