// Cameras store rows as the sensor gave them, and say in an EXIF tag which way is up.
#pragma once

#include <string_view>

#include "runtime/array.hpp"

namespace lanewise::io {

/// 1 to 8, from EXIF data that starts at its TIFF header. 1, which is upright, if it says nothing that can be read.
int exif_orientation(std::string_view exif);

/// What `upright` does, such as "turned 90 degrees clockwise".
std::string_view name_of_orientation(int orientation);

array upright(const array& pixels, int orientation);

}  // namespace lanewise::io
