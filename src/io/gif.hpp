// Animated GIF, through giflib.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "io/output_file.hpp"
#include "io/progress.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

using gif_palette = std::array<std::array<std::uint8_t, 3>, 256>;

/// A loop that rests on its first and last frames. `draw` is called for each frame in turn, and gives a u8 matrix of
/// indices into the palette, always of the same shape, with sides of at most 65,535.
void write_gif(output_file& file, const gif_palette& palette, int frames, const std::function<array(int)>& draw,
               progress* meter = nullptr);

}  // namespace lanewise::io
