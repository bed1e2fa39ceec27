// JPEG, through libjpeg-turbo.
#pragma once

#include <string>
#include <string_view>

#include "io/image.hpp"

namespace lanewise::io {

inline constexpr std::string_view jpeg_magic = "\xFF\xD8\xFF";
inline constexpr std::int64_t max_jpeg_side = 65500;

/// Grey or RGB, as stored: not yet upright. Where libjpeg would warn and make pixels up, this throws.
image decode_jpeg(std::string_view name, std::string_view bytes, const admission& admit = {});

/// A whole file. `pixels` is grey or RGB in u8, `quality` is 1 to 100, and `profile` is ICC or empty.
std::string encode_jpeg(const array& pixels, int quality, std::string_view profile = {});

}  // namespace lanewise::io
