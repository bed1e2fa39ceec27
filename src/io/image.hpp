// Images as arrays of u8 or u16: rows x columns for grey, and else rows x columns x channels, with alpha last.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/colour_tags.hpp"
#include "io/input_file.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

/// As many as 16384 x 16384 has. A file of a few megabytes can unpack to that.
inline constexpr std::int64_t max_pixels = std::int64_t{1} << 28;

struct image {
  array pixels;
  std::string_view format;  ///< "png" or "jpeg".
  std::string stored_as;    ///< Such as "4-bit palette, interlaced".
  colour_tags colour{};
  int orientation = 1;               ///< As EXIF numbers them.
  std::vector<std::string> notes{};  ///< Choices that the user should hear of.
};

/// Hears the type and shape of the pixels before they are allocated, and may throw.
using admission = std::function<void(dtype, const shape&)>;

/// By its first bytes. Refuses an image of another format, and a file that is an image only in name.
bool is_image(const input_file& file);

/// The pixels are turned upright.
image read_image(input_file& file, const admission& admit = {});

shape image_shape(std::int64_t rows, std::int64_t columns, int channels);

inline int channels_of(const shape& extents) { return extents.size() == 3 ? static_cast<int>(extents[2]) : 1; }

/// "grey", "grey and alpha", "RGB" or "RGBA".
std::string_view name_of_channels(int channels);

/// For the decoders. Refuses more than `max_pixels`, and a file that is shorter than any that could hold them.
void check_claim(std::string_view name, const shape& extents, std::size_t file_bytes, std::size_t least_bytes);

}  // namespace lanewise::io
