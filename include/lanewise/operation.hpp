#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise {

/// What a reduce or a scan computes. A scan takes sum, min and max.
enum class op : std::uint8_t { sum, min, max, argmin, argmax };

std::string_view name_of(op operation) noexcept;

}  // namespace lanewise
