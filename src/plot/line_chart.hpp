// A chart of ratios against sizes, as SVG text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plot/svg.hpp"

namespace lanewise::plot {

struct series {
  std::string name;
  std::vector<point> points;  ///< Positive and finite, with x rising.
};

/// Both axes are logarithmic, so that twice as fast and half as fast lie equally far from the line at 1.
std::string ratios_svg(std::string_view title, std::string_view subtitle, std::span<const series> lines);

}  // namespace lanewise::plot
