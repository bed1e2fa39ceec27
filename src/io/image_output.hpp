// An array on its way into an image file: what fits, and what is lost where it does not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/colour_tags.hpp"
#include "io/output_file.hpp"
#include "io/progress.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

inline constexpr std::string_view image_extensions = ".png, .jpg, .jpeg";
inline constexpr int usual_quality = 90;

bool names_jpeg(std::string_view path);
bool names_image(std::string_view path);

/// Throws unless an array of this shape can be the image that `path` names.
void check_image_shape(std::string_view path, const shape& extents);

/// As u8 or u16, rounded to nearest. Values that do not fit become the nearest that does, and NaN becomes 0; both are
/// added to `clipped`.
array to_pixels(const array& items, dtype type, std::int64_t& clipped, double scale = 1);

/// The extension sets the format, and `pixels` is u8 or u16. Returns a note for each thing that the format cannot hold.
std::vector<std::string> write_image(output_file& file, const array& pixels, colour_tags colour = {},
                                     int quality = usual_quality, progress* meter = nullptr);

}  // namespace lanewise::io
