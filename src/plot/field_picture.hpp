// Matrices of numbers as colours, side by side, with a caption and one labelled colour bar.
#pragma once

#include <span>
#include <string>

#include "plot/colour_scale.hpp"
#include "runtime/array.hpp"

namespace lanewise::plot {

struct panel {
  std::string label;
  any_const_view cells;  ///< A dense f32 or f64 matrix in host memory, with at least one cell. Row 0 is at the top.
};

/// The most letters in a caption.
inline constexpr int longest_caption = 16;

/// Indices into the palette. The longest side of any panel takes `longest` pixels. The caption does not affect the
/// layout, so the frames of an animation line up.
array field_picture(std::span<const panel> panels, const colour_scale& scale, std::string_view caption, int longest);

/// One panel in lines of text, for a terminal.
std::string field_text(const any_const_view& cells, const colour_scale& scale);

}  // namespace lanewise::plot
