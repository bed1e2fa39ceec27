#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise {

/// How much of an f32 operand a product must keep. Each is a permission: a device with no faster way keeps it all.
enum class precision : std::uint8_t {
  full,   ///< Every bit.
  split,  ///< The accuracy of f32 from tensor cores: each operand is a high and a low half.
  tf32,   ///< 11 bits, and the range of f32 up to 3.40e38.
  bf16,   ///< 8 bits, and the range of f32 up to 3.38e38.
  f16,    ///< 11 bits, from 6.1e-5 to 65,504.
};

std::string_view name_of(precision kept) noexcept;

}  // namespace lanewise
