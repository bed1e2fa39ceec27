// PNG, through libpng.
#pragma once

#include <string>
#include <string_view>

#include "io/image.hpp"
#include "io/progress.hpp"

namespace lanewise::io {

/// The half of the signature that survives a transfer as text, so that libpng can name that fault.
inline constexpr std::string_view png_magic = "\x89PNG";

/// A palette becomes RGB, a transparent colour becomes alpha, and grey of 1, 2 or 4 bits is scaled to 8.
image decode_png(std::string_view name, std::string_view bytes, const admission& admit = {});

/// A whole file. `pixels` is an image, as io/image.hpp defines it.
std::string encode_png(const array& pixels, const colour_tags& colour = {}, progress* meter = nullptr);

}  // namespace lanewise::io
